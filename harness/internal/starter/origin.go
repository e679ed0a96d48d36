package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

const machinesim = "github.com/machinesim/machinesim"

// chooseOrigin prefers a checkout to a version that no module proxy is known to have.
func chooseOrigin(source string, build *debug.BuildInfo, checkouts []string) (Module, error) {
	if source != "" {
		dir, err := filepath.Abs(source)
		if err != nil {
			return Module{}, err
		}
		if modulePath(dir) != machinesim {
			return Module{}, fmt.Errorf("%q is not a checkout of machinesim: it has no go.mod for %s", source, machinesim)
		}
		return Module{Source: dir}, nil
	}
	built := builtModule(build)
	if built.Sum != "" {
		return Module{Version: built.Version}, nil
	}
	for _, start := range checkouts {
		for dir := range ancestors(start) {
			if modulePath(dir) == machinesim {
				return Module{Source: dir}, nil
			}
		}
	}
	if semver.IsValid(built.Version) && semver.Build(built.Version) == "" && !module.IsPseudoVersion(built.Version) {
		return Module{Version: built.Version}, nil
	}
	return Module{}, errors.New("this machinesim is no release, and the checkout that it was built from is not here: name one with --source")
}

func builtModule(build *debug.BuildInfo) debug.Module {
	if build == nil {
		return debug.Module{}
	}
	for _, built := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if built.Path == machinesim && built.Replace == nil {
			return *built
		}
	}
	return debug.Module{}
}

// likelyCheckouts lists places inside the checkout that this program was built from, if it is still there.
func likelyCheckouts() []string {
	var places []string
	// With -trimpath, the file's name is not absolute.
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		places = append(places, filepath.Dir(file))
	}
	if executable, err := os.Executable(); err == nil {
		places = append(places, filepath.Dir(executable))
	}
	return places
}

// ancestors yields dir, then each directory above it.
func ancestors(dir string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

// modulePath is empty unless dir is the root of a module.
func modulePath(dir string) string {
	content, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return ""
	}
	return modfile.ModulePath(content)
}
