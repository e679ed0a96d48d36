package reportdir

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
)

// Draft is a file that is on the disk whole, but not yet under its name.
type Draft struct {
	dir          *Dir
	name, hidden string
}

// Draft writes what render gives, and seals it.
func (d *Dir) Draft(name string, render func(io.Writer) error) (*Draft, error) {
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return nil, d.errorAt(name, err)
	}
	draft := &Draft{d, name, ".machinesim-" + rand.Text()}
	file, err := d.root.OpenFile(draft.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, d.errorAt(name, err)
	}
	_, err = file.Write(seal(name, content.Bytes()))
	if err = errors.Join(err, file.Close()); err != nil {
		draft.Discard()
		return nil, d.errorAt(name, err)
	}
	return draft, nil
}

// Publish gives the draft its name, unless a foreign file has it.
func (d *Draft) Publish() error {
	defer d.Discard()
	if err := d.dir.Check(d.name); err != nil {
		return err
	}
	err := d.dir.root.MkdirAll(path.Dir(d.name), 0o777)
	if err == nil {
		err = d.dir.root.Rename(d.hidden, d.name)
	}
	if err != nil {
		return d.dir.errorAt(d.name, err)
	}
	return nil
}

// Discard removes a draft that was not published.
func (d *Draft) Discard() { _ = d.dir.root.Remove(d.hidden) }

// Write drafts a file and publishes it.
func (d *Dir) Write(name string, render func(io.Writer) error) error {
	draft, err := d.Draft(name, render)
	if err != nil {
		return err
	}
	return draft.Publish()
}
