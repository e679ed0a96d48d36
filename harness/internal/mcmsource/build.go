package mcmsource

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/machinesim/machinesim"
	"github.com/machinesim/machinesim/internal/child"
	"github.com/machinesim/machinesim/internal/controlplane"
	"github.com/machinesim/machinesim/internal/scratch"
)

const workerPackage = "./harness/internal/mcmsource/worker"

// Build builds a worker in the folder work, and returns its path. It builds from the source embedded in this
// binary, so both ends of the pipe are the same code, and no checkout of machinesim is needed.
func (t *Tree) Build(ctx context.Context, work string, progress io.Writer) (string, error) {
	goTool, err := exec.LookPath("go")
	if err != nil {
		return "", fmt.Errorf("--mcm-source compiles that tree, and needs Go on PATH (https://go.dev/dl): %w", err)
	}
	source, err := unpackSource()
	if err != nil {
		return "", fmt.Errorf("cannot unpack machinesim's source for --mcm-source: %w", err)
	}
	if err := t.writeModFiles(work); err != nil {
		return "", err
	}
	_, _ = fmt.Fprintf(progress, "Building against %s; the first time, this takes some minutes\n", t.dir)
	began, executable := time.Now(), filepath.Join(work, "machinesim-worker")
	var output child.Tail
	// -mod=mod lets the tree raise or add dependencies, in our copy of go.mod.
	cmd := exec.Command(goTool, "build", "-mod=mod", "-modfile="+filepath.Join(work, "go.mod"), "-buildvcs=false",
		"-tags=mcmsource", "-ldflags=-s -w", "-o", executable, workerPackage)
	cmd.Dir = source
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOOS=", "GOARCH=", "GOTMPDIR="+work)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := child.Run(ctx, cmd); ctx.Err() != nil {
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("cannot build against %s (%w); the oldest version of MCM that is supported is %s\n%s",
			t.dir, err, OldestSupported, output.Lines(30))
	}
	_, _ = fmt.Fprintf(progress, "Built in %s\n", time.Since(began).Round(time.Second))
	return executable, nil
}

func (t *Tree) writeModFiles(work string) error {
	goMod, modErr := machinesim.Source.ReadFile("go.mod")
	goSum, sumErr := machinesim.Source.ReadFile("go.sum")
	// The tree's own sums spare a visit to the checksum database. It may have none.
	theirSum, _ := os.ReadFile(filepath.Join(t.dir, "go.sum"))
	return errors.Join(modErr, sumErr,
		os.WriteFile(filepath.Join(work, "go.mod"), fmt.Appendf(goMod, "\nreplace %s => %q\n", mcmModule, t.dir), 0o600),
		os.WriteFile(filepath.Join(work, "go.sum"), append(goSum, theirSum...), 0o600))
}

// unpackSource puts the source in the cache under its hash. Go's build cache goes by path, so a temporary
// folder would have all of it compiled each time.
func unpackSource() (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(machinesim.Source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		data, err := machinesim.Source.ReadFile(path)
		_, _ = fmt.Fprintf(hash, "%s %d\n%s", path, len(data), data)
		return err
	})
	if err != nil {
		return "", err
	}
	cache, err := controlplane.CacheDir()
	if err != nil {
		return "", err
	}
	final := filepath.Join(cache, fmt.Sprintf("source-%x", hash.Sum(nil)[:8]))
	if exists(final) {
		return final, nil
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	staging, err := scratch.New(cache)
	if err != nil {
		return "", err
	}
	defer func() { _ = staging.Remove() }()
	staged := filepath.Join(staging.Path, "source")
	if err := os.CopyFS(staged, machinesim.Source); err != nil {
		return "", err
	}
	// Another run may have got there first, with the same files.
	if err := os.Rename(staged, final); err != nil && !exists(final) {
		return "", err
	}
	return final, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
