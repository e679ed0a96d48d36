package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// The programs of a control plane.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
)

const (
	kubernetesMinor   = "1.34"
	kubernetesVersion = kubernetesMinor + ".3"
)

// Binaries are programs that were found together.
type Binaries struct {
	// Origin says where, in words.
	Origin string
	// Paths maps a program's name to its absolute path.
	Paths map[string]string
}

// Find looks for etcd, kube-apiserver and any others named. If KUBEBUILDER_ASSETS is set, they must be there.
// Otherwise it tries the cache and PATH. If neither has them all, or one in the cache does not run, it installs them
// into the cache, and says so on progress. One that does not run anywhere else is an error.
func Find(ctx context.Context, progress io.Writer, others ...string) (Binaries, error) {
	if progress == nil {
		progress = io.Discard
	}
	names := append([]string{Etcd, APIServer}, others...)
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if found, ok := inFolder("KUBEBUILDER_ASSETS", dir, names); ok {
			return found.unlessDamaged(ctx, "unset KUBEBUILDER_ASSETS")
		}
		return Binaries{}, fmt.Errorf("KUBEBUILDER_ASSETS (%q) does not hold all of %s. Add what is missing; or unset KUBEBUILDER_ASSETS, and machinesim installs its own",
			dir, strings.Join(names, ", "))
	}
	cache, cacheErr := CacheDir()
	if cacheErr == nil {
		switch found, ok, damage := inCache(ctx, cache, names); {
		case ok:
			return found, nil
		case ctx.Err() != nil:
			return Binaries{}, ctx.Err()
		case damage != nil:
			_, _ = fmt.Fprintln(progress, damage)
			return install(ctx, progress, cache, names)
		}
	}
	if found, ok := onPath(names); ok {
		return found.unlessDamaged(ctx, "take it off PATH")
	}
	if cacheErr != nil {
		return Binaries{}, notInstalled(names, cacheErr)
	}
	return install(ctx, progress, cache, names)
}

// CacheDir is where machinesim keeps what it installs or builds. It may not exist yet.
func CacheDir() (string, error) {
	if dir := os.Getenv("MACHINESIM_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (set MACHINESIM_CACHE): %w", err)
	}
	return filepath.Join(dir, "machinesim"), nil
}

// inCache finds programs that run. If there are none, damage names any that do not.
func inCache(ctx context.Context, cache string, names []string) (_ Binaries, ok bool, damage error) {
	for _, folder := range []string{condaFolder, downloadFolder} {
		if found, ok := inFolder("the cache", filepath.Join(cache, folder, "bin"), names); ok {
			err := found.damage(ctx)
			if err == nil {
				return found, true, nil
			}
			damage = errors.Join(damage, err)
		}
	}
	return Binaries{}, false, damage
}

// inFolder finds files of these names, whether or not they run.
func inFolder(origin, dir string, names []string) (Binaries, bool) {
	return lookUp(origin, names, func(name string) (string, error) {
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err == nil {
			_, err = os.Lstat(path)
		}
		return path, err
	})
}

func onPath(names []string) (Binaries, bool) { return lookUp("PATH", names, exec.LookPath) }

func lookUp(origin string, names []string, locate func(name string) (string, error)) (Binaries, bool) {
	found := Binaries{Origin: origin, Paths: map[string]string{}}
	for _, name := range names {
		path, err := locate(name)
		if err != nil {
			return Binaries{}, false
		}
		found.Paths[name] = path
	}
	return found, true
}

// damage says which of the programs do not run. One that is cut short dies before it can print its version.
func (b Binaries) damage(ctx context.Context) error {
	names := slices.Sorted(maps.Keys(b.Paths))
	failures := make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { _, failures[i] = b.Version(ctx, name) })
	}
	asking.Wait()
	return errors.Join(failures...)
}

// unlessDamaged is for programs that are the user's to mend.
func (b Binaries) unlessDamaged(ctx context.Context, otherRemedy string) (Binaries, error) {
	err := b.damage(ctx)
	switch {
	case ctx.Err() != nil:
		return Binaries{}, ctx.Err()
	case err != nil:
		return Binaries{}, fmt.Errorf("%w\nReplace it with a working one; or %s, and machinesim installs its own", err, otherRemedy)
	}
	return b, nil
}

// Version runs one of the programs to ask for its version, such as "3.4.16".
func (b Binaries) Version(ctx context.Context, name string) (string, error) {
	out, err := exec.CommandContext(ctx, b.Paths[name], "--version").Output()
	if err != nil {
		return "", fmt.Errorf("cannot run %s (from %s): %w", b.Paths[name], b.Origin, err)
	}
	firstLine, _, _ := strings.Cut(string(out), "\n")
	words := strings.Fields(firstLine)
	if len(words) == 0 {
		return "", fmt.Errorf("%s (from %s) prints no version", b.Paths[name], b.Origin)
	}
	return strings.TrimPrefix(words[len(words)-1], "v"), nil
}
