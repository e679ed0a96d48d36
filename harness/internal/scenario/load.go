package scenario

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/reportdir"
	"github.com/machinesim/machinesim/scenarios"
)

// Load reads files, and folders to any depth, in the order named. In a folder it passes over a run's reports and
// records. Its error is Problems, of all the files.
func (l *Language) Load(paths ...string) ([]*Scenario, error) {
	found := loader{language: l}
	for _, name := range paths {
		if info, err := os.Stat(name); err != nil {
			found.unreadable(name, err)
		} else if info.IsDir() {
			found.folder(os.DirFS(name), name)
		} else {
			found.file(name, info, func() (fs.File, error) { return os.Open(name) })
		}
	}
	return found.result()
}

// LoadFS reads every scenario of a file system. Each one's File starts with prefix.
func (l *Language) LoadFS(files fs.FS, prefix string) ([]*Scenario, error) {
	found := loader{language: l}
	found.folder(files, prefix)
	return found.result()
}

// Embedded reads the built-in suites.
func (l *Language) Embedded() ([]*Scenario, error) { return l.LoadFS(scenarios.FS, "scenarios") }

type loader struct {
	language  *Language
	scenarios []*Scenario
	problems  Problems
	// read lets a file be named twice, say by itself and by its folder.
	read []fs.FileInfo
}

func (l *loader) result() ([]*Scenario, error) {
	if len(l.problems) > 0 {
		return nil, l.problems
	}
	return l.scenarios, nil
}

func (l *loader) unreadable(name string, err error) {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	l.problems = append(l.problems, Problem{File: name, Cause: err.Error()})
}

func (l *loader) folder(files fs.FS, root string) {
	candidates := 0
	// The visitor notes each error and goes on, so the walk returns none.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		shown := filepath.Join(root, filepath.FromSlash(name))
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			candidates++
			l.unreadable(shown, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && l.folderEntry(files, name, shown):
			candidates++
		}
		return nil
	})
	if candidates == 0 {
		l.unreadable(filepath.Clean(root), errors.New("no scenario in this folder: it has no .yaml, .yml or .json file"))
	}
}

// folderEntry says whether the entry could be, or hold, a scenario.
func (l *loader) folderEntry(files fs.FS, name, shown string) bool {
	info, err := fs.Stat(files, name)
	switch {
	case err == nil && info.IsDir():
		l.unreadable(shown, errors.New("a link to a folder is not followed; name that folder itself"))
	case !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) || path.Base(name) == "schema.json":
		return false
	case err != nil:
		l.unreadable(shown, err)
	case !info.Mode().IsRegular():
		l.unreadable(shown, errors.New("not a regular file"))
	case isOutput(files, name):
		return false
	default:
		l.file(shown, info, func() (fs.File, error) { return files.Open(name) })
	}
	return true
}

// isOutput goes by a file's content, so that scenarios beside a run's reports are still read.
func isOutput(files fs.FS, name string) bool {
	if path.Ext(name) != ".json" {
		return false
	}
	start, _ := readCapped(func() (fs.File, error) { return files.Open(name) })
	return reportdir.StartsLikeOutput(start)
}

func (l *loader) file(name string, info fs.FileInfo, open func() (fs.File, error)) {
	if slices.ContainsFunc(l.read, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return
	}
	l.read = append(l.read, info)
	data, err := readCapped(open)
	if err != nil {
		l.unreadable(name, err)
		return
	}
	scenario, err := l.language.Parse(name, data)
	if problems, ok := errors.AsType[Problems](err); ok {
		l.problems = append(l.problems, problems...)
		return
	}
	// Names become file names, and some file systems ignore case.
	if i := slices.IndexFunc(l.scenarios, func(other *Scenario) bool { return strings.EqualFold(other.Name, scenario.Name) }); i >= 0 {
		cause := fmt.Sprintf("duplicate name %q; %s has it too", scenario.Name, l.scenarios[i].File)
		l.problems = append(l.problems, Problem{name, scenario.nameLine, cause})
	}
	l.scenarios = append(l.scenarios, scenario)
}

// readCapped reads just enough of a huge file for Parse to refuse it.
func readCapped(open func() (fs.File, error)) ([]byte, error) {
	file, err := open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	return data, errors.Join(err, file.Close())
}
