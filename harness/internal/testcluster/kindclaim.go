package testcluster

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/machinesim/machinesim/internal/controlplane"
)

// kindClaim is a file in the cache, which the run that uses a kind cluster keeps locked. While that cluster is a
// run's to delete, the file holds a mark: a path that exists in this cluster's node and in no other. So a mark in a
// file that nobody has locked tells of a killed run.
type kindClaim struct{ file *flock.Flock }

func claimKind(name string) (*kindClaim, error) {
	cache, err := controlplane.CacheDir()
	if err == nil {
		err = os.MkdirAll(cache, 0o777)
	}
	if err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(cache, "kind-"+name+".machinesim-claim"))
	if locked, err := file.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errors.New("another run is using it")
	}
	return &kindClaim{file}, nil
}

// mark is empty if there is none, or if it cannot be read: a cluster is deleted only on proof.
func (c *kindClaim) mark() string {
	mark, _ := os.ReadFile(c.file.Path())
	return string(mark)
}

func (c *kindClaim) newMark() (string, error) {
	mark := "/machinesim-" + rand.Text()
	return mark, os.WriteFile(c.file.Path(), []byte(mark), 0o600)
}

func (c *kindClaim) disown() error { return os.Truncate(c.file.Path(), 0) }

func (c *kindClaim) release() error { return c.file.Close() }
