package controlplane

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A user may keep anything in the cache, under any name. So an install adds files, and loses no byte that it
// finds there.

// fillIn moves from fresh whatever the folder final lacks, and leaves the rest in fresh.
func fillIn(fresh, final string) error {
	if _, err := os.Lstat(final); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(fresh, final)
	}
	if info, err := os.Lstat(fresh); err != nil || !info.IsDir() {
		return err
	}
	if info, err := os.Stat(final); err != nil || !info.IsDir() {
		return inTheWay(final)
	}
	entries, err := os.ReadDir(fresh)
	for _, entry := range entries {
		err = errors.Join(err, fillIn(filepath.Join(fresh, entry.Name()), filepath.Join(final, entry.Name())))
	}
	return err
}

// replaceIfDamaged puts the program fresh, if fillIn has left one, in the place of an old one that does not run.
func replaceIfDamaged(ctx context.Context, progress io.Writer, fresh, old string) error {
	if _, err := os.Lstat(fresh); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if (Binaries{Paths: map[string]string{filepath.Base(old): old}}).damage(ctx) == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	info, err := os.Lstat(old)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return inTheWay(old)
	case !info.Mode().IsRegular() || !beginsLike(old, fresh):
		aside := old + ".damaged-" + rand.Text()[:6]
		if err := os.Rename(old, aside); err != nil {
			return err
		}
		_, _ = fmt.Fprintf(progress, "  %s was not what machinesim installs, so it is kept as %s\n", old, filepath.Base(aside))
	}
	return os.Rename(fresh, old)
}

// beginsLike says whether a file holds nothing but the start of another, or all of it.
func beginsLike(part, whole string) bool {
	start, partErr := os.ReadFile(part)
	all, wholeErr := os.ReadFile(whole)
	return partErr == nil && wholeErr == nil && bytes.HasPrefix(all, start)
}

func inTheWay(path string) error {
	return fmt.Errorf("%s is in the way, and machinesim did not make it: move it, or set MACHINESIM_CACHE to another folder", path)
}
