// Package starter writes a Go module that runs the driver contract against a small example driver, for a
// provider's author to put their own driver in. It imports the example and golang.org/x/mod.
package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/harness/internal/starter/example"
)

// Config says where to write the module, and where it gets machinesim from.
type Config struct {
	Dir string
	// Source is a checkout of machinesim. If it is empty, the module uses whatever this program was built
	// from: a published version, or a checkout.
	Source string
}

// Module describes what Write wrote.
type Module struct {
	Files []string
	// Exactly one of Source and Version is set. With a Version, `go mod tidy` has yet to fetch it.
	Source, Version string
}

// Write writes the module. It writes nothing if any of its files exists already, or if its go.mod would take in
// Go code that is there.
func Write(config Config) (Module, error) {
	build, _ := debug.ReadBuildInfo()
	return write(config, build, likelyCheckouts())
}

func write(config Config, build *debug.BuildInfo, checkouts []string) (Module, error) {
	if config.Dir == "" {
		return Module{}, errors.New("the directory's name is empty")
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return Module{}, err
	}
	module, err := chooseOrigin(config.Source, build, checkouts)
	if err != nil {
		return Module{}, err
	}
	files, err := moduleFiles(dir, module)
	if err != nil {
		return Module{}, err
	}
	maps.Copy(files, example.Files())
	module.Files = slices.Sorted(maps.Keys(files))
	if err := refuseToOverwrite(config.Dir, module.Files); err != nil {
		return Module{}, err
	}
	if err := refuseToCapture(config.Dir); err != nil {
		return Module{}, err
	}
	if err := os.MkdirAll(config.Dir, 0o755); err != nil {
		return Module{}, err
	}
	for i, name := range module.Files {
		if err := create(filepath.Join(config.Dir, name), files[name]); err != nil {
			for _, written := range module.Files[:i] {
				err = errors.Join(err, os.Remove(filepath.Join(config.Dir, written)))
			}
			return Module{}, err
		}
	}
	return module, nil
}

func refuseToOverwrite(dir string, names []string) error {
	var taken []string
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			taken = append(taken, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(taken) > 0 {
		return fmt.Errorf("%q already has %s, so nothing was written: name a new directory, such as %q",
			dir, strings.Join(taken, ", "), filepath.Join(dir, "contract"))
	}
	return nil
}

// refuseToCapture looks to any depth, since a go.mod takes every package below it out of the module around.
func refuseToCapture(dir string) error {
	dir = filepath.Clean(dir)
	files := os.DirFS(dir)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return fmt.Errorf("looking for Go code in %q: %w", dir, err)
		case entry.IsDir():
			if _, err := fs.Stat(files, path.Join(name, "go.mod")); err == nil {
				return fs.SkipDir
			}
		case path.Ext(name) == ".go":
			return fmt.Errorf("%q has Go code (%q) that a go.mod there would take out of its module, so nothing was written: "+
				"name a new directory, such as %q", dir, name, filepath.Join(dir, "contract"))
		}
		return nil
	})
}

func create(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
