// Package scratch makes temporary folders that do not outlive this process, however it ends. Of this module it
// imports only child.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/machinesim/machinesim/internal/child"
)

const (
	prefix = "machinesim-"
	// marker says that a folder is ours, if it holds that folder's path: a copy or a renamed one is the user's.
	// Its owner holds a lock on it for as long as it lives.
	marker = ".machinesim-scratch"
)

// Dir is a temporary folder that only this user can read.
type Dir struct {
	// Path is absolute.
	Path   string
	remove func() error
}

// New makes a folder under parent, or under the system's temporary folder if parent is empty. It first sweeps
// away those that a power cut or a killed container has left there.
func New(parent string) (*Dir, error) {
	if parent == "" {
		parent = os.TempDir()
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	sweep(parent)
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	// Dying children may still be writing at the first attempt.
	cancel := child.AfterDeath(`rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`, path)
	// The marker gets its name only once it is locked, or a sweep might take it for abandoned.
	lock := flock.New(filepath.Join(path, marker+".new"))
	dir := &Dir{Path: path, remove: sync.OnceValue(func() error {
		defer cancel()
		return errors.Join(os.RemoveAll(path), lock.Close())
	})}
	if err = lock.Lock(); err == nil {
		err = errors.Join(os.WriteFile(lock.Path(), []byte(path), 0o600), os.Rename(lock.Path(), filepath.Join(path, marker)))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use a temporary folder: %w", err), dir.Remove())
	}
	return dir, nil
}

// Remove deletes the folder. It may be called more than once.
func (d *Dir) Remove() error { return d.remove() }

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) || !isOurs(path) {
			continue
		}
		lock := flock.New(filepath.Join(path, marker), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = os.RemoveAll(path)
		}
		_ = lock.Close()
	}
}

func isOurs(path string) bool {
	file := filepath.Join(path, marker)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	made, err := os.ReadFile(file)
	return err == nil && string(made) == path
}
