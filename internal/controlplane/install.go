package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/machinesim/machinesim/internal/child"
	"github.com/machinesim/machinesim/internal/scratch"
)

// Folders of the cache, each with a bin folder.
const (
	condaFolder    = "conda-" + kubernetesVersion
	downloadFolder = "envtest-" + kubernetesMinor
)

const progressInterval = 5 * time.Second

// installer is one way to get the programs.
type installer struct {
	name, folder string
	// fill makes the folder prefix, with the programs in prefix/bin.
	fill func(ctx context.Context, progress io.Writer, prefix string) error
}

func installers(cache string, names []string) []installer {
	var ways []installer
	for _, tool := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(tool); err == nil {
			ways = append(ways, installer{tool, condaFolder, func(ctx context.Context, progress io.Writer, prefix string) error {
				_, absent := os.Lstat(filepath.Join(cache, condaFolder))
				return condaCreate(ctx, progress, path, prefix, absent == nil)
			}})
			break
		}
	}
	if !slices.Contains(names, ControllerManager) && !slices.Contains(names, Scheduler) {
		ways = append(ways, installer{"envtest's download", downloadFolder, download})
	}
	return ways
}

func install(ctx context.Context, progress io.Writer, cache string, names []string) (Binaries, error) {
	ways := installers(cache, names)
	if len(ways) == 0 {
		return Binaries{}, notInstalled(names, errors.New("envtest's download has only etcd and kube-apiserver, and there is no micromamba, mamba or conda on PATH"))
	}
	unlock, err := lockCache(ctx, progress, cache)
	if err != nil {
		return Binaries{}, notInstalled(names, err)
	}
	defer unlock()
	var failures []error
	for _, way := range ways {
		if found, ok, _ := inCache(ctx, cache, names); ok {
			return found, nil
		}
		_, _ = fmt.Fprintf(progress, "Installing the control plane into %s with %s; this happens once\n", cache, way.name)
		if err := way.install(ctx, progress, cache, names); ctx.Err() != nil {
			return Binaries{}, ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", way.name, err))
		}
	}
	found, ok, damage := inCache(ctx, cache, names)
	if !ok {
		return Binaries{}, notInstalled(names, errors.Join(append(failures, damage)...))
	}
	return found, nil
}

func lockCache(ctx context.Context, progress io.Writer, cache string) (unlock func(), err error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(cache, "install.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		_, _ = fmt.Fprintln(progress, "Waiting for another process that is installing the control plane")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Close() }, err
}

// install fills a folder beside the final one, and moves it there once its programs have been seen to run.
func (way installer) install(ctx context.Context, progress io.Writer, cache string, names []string) error {
	staging, err := scratch.New(cache)
	if err != nil {
		return err
	}
	defer func() { _ = staging.Remove() }()
	prefix := filepath.Join(staging.Path, "prefix")
	if err := way.fill(ctx, progress, prefix); err != nil {
		return err
	}
	staged, ok := inFolder(way.name, filepath.Join(prefix, "bin"), names)
	if !ok {
		return fmt.Errorf("it did not bring all of %s", strings.Join(names, ", "))
	}
	if err := staged.damage(ctx); err != nil {
		return err
	}
	final := filepath.Join(cache, way.folder)
	if err := fillIn(prefix, final); err != nil {
		return err
	}
	for _, name := range []string{Etcd, APIServer, ControllerManager, Scheduler} {
		fresh, old := filepath.Join(prefix, "bin", name), filepath.Join(final, "bin", name)
		if err := replaceIfDamaged(ctx, progress, fresh, old); err != nil {
			return err
		}
	}
	return nil
}

// condaCreate with again set does not trust conda's own cache: its files are hard links to those that it
// installed, and share their damage.
func condaCreate(ctx context.Context, progress io.Writer, tool, prefix string, again bool) error {
	var output child.Tail
	cmd := exec.Command(tool, "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+kubernetesVersion, "etcd")
	cmd.Env = append(os.Environ(), "CONDA_REGISTER_ENVS=false", "MAMBA_REGISTER_ENVS=false")
	if again {
		cmd.Env = append(cmd.Env, "CONDA_PKGS_DIRS="+filepath.Join(filepath.Dir(prefix), "packages"))
	}
	cmd.Stdout, cmd.Stderr = &output, &output
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	defer process.Kill()
	began, ticker := time.Now(), time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_, _ = fmt.Fprintf(progress, "  fetching kubernetes-server %s and etcd from conda-forge (%s)\n", kubernetesVersion, time.Since(began).Round(time.Second))
		case <-ctx.Done():
			return ctx.Err()
		case <-process.Exited():
			if err := process.Wait(); err != nil {
				return fmt.Errorf("%w\n%s", err, output.Lines(10))
			}
			return nil
		}
	}
}

func notInstalled(names []string, cause error) error {
	return fmt.Errorf("no control plane was found, and none could be installed\n%w\n"+
		"Put %s (Kubernetes %s) in one folder and set KUBEBUILDER_ASSETS to it; or, with network access, install micromamba and run `machinesim setup`",
		cause, strings.Join(names, ", "), kubernetesMinor)
}
