package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/textfile"
)

// Read loads what a run has put into dir; dir may also name the report's JSON file. A result whose record file was
// not kept has no Record.
func Read(dir string) (*Report, error) {
	name := "report.json"
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir, name = filepath.Dir(dir), filepath.Base(dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("reading a report: %w", err)
	}
	defer func() { _ = root.Close() }()

	report := &Report{}
	if err := readVersioned(root, name, report); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s: name the --out folder of a run that came to its end", printable.Line(dir), name)
	} else if err != nil {
		return nil, err
	}
	if report.Results == nil {
		return nil, fmt.Errorf("%s is not a report: it has no results", printable.Line(filepath.Join(dir, name)))
	}
	for i, result := range report.Results {
		if result.RecordFile == "" {
			continue
		}
		record := &Record{}
		if err := readVersioned(root, result.RecordFile, record); err == nil {
			report.Results[i].Record = record
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return report, nil
}

// readVersioned looks at the version first, because a later format may not even decode.
func readVersioned(root *os.Root, name string, into any) error {
	file := filepath.Join(root.Name(), name)
	data, err := root.ReadFile(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", printable.Line(file), err)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", printable.Line(file), err)
	}
	data = []byte(text)
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return jsonError(file, data, err)
	}
	switch {
	case head.Version > FormatVersion:
		return fmt.Errorf("%s has format version %d, and this machinesim reads up to %d: use a newer one",
			printable.Line(file), head.Version, FormatVersion)
	case head.Version < 1:
		return fmt.Errorf("%s was not written by machinesim: it has no format version", printable.Line(file))
	}
	if err := json.Unmarshal(data, into); err != nil {
		return jsonError(file, data, err)
	}
	return nil
}

func jsonError(file string, data []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mistyped.Offset
	}
	line := 1 + strings.Count(string(data[:min(offset, int64(len(data)))]), "\n")
	return errors.New(printable.Line(fmt.Sprintf("%s:%d: the file is damaged: %v", file, line, err)))
}
