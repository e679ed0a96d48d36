package starter

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

const (
	defaultPath = "contract"
	// goVersion is the first with testing/synctest. `go mod tidy` raises it to what machinesim asks for.
	goVersion = "1.25"
	// unpublished is the version that the go command gives a module which only a replace line provides.
	unpublished = "v0.0.0-00010101000000-000000000000"
)

// moduleFiles makes go.mod and, for a checkout, go.sum.
func moduleFiles(dir string, origin Module) (map[string][]byte, error) {
	files := map[string][]byte{}
	goMod := &modfile.File{}
	err := errors.Join(goMod.AddModuleStmt(defaultPath), goMod.AddGoStmt(goVersion))
	if err != nil {
		return nil, err
	}
	if origin.Source == "" {
		goMod.AddNewRequire(machinesim, origin.Version, false)
	} else if files["go.sum"], err = useCheckout(goMod, origin.Source); err != nil {
		return nil, err
	}
	if err := nestInDriver(goMod, dir); err != nil {
		return nil, err
	}
	goMod.Cleanup()
	files["go.mod"], err = goMod.Format()
	return files, err
}

// useCheckout copies the checkout's requirements and sums, so that the module builds without `go mod tidy`.
func useCheckout(goMod *modfile.File, source string) (goSum []byte, err error) {
	name := filepath.Join(source, "go.mod")
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	theirs, err := modfile.ParseLax(name, content, nil)
	if err != nil {
		return nil, err
	}
	requirements := []*modfile.Require{{Mod: module.Version{Path: machinesim, Version: unpublished}}}
	for _, requirement := range theirs.Require {
		requirements = append(requirements, &modfile.Require{Mod: requirement.Mod, Indirect: true})
	}
	goMod.SetRequireSeparateIndirect(requirements)
	if theirs.Go != nil {
		if err := goMod.AddGoStmt(theirs.Go.Version); err != nil {
			return nil, err
		}
	}
	if err := goMod.AddReplace(machinesim, "", source, ""); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(source, "go.sum"))
}

// nestInDriver prepares a module that lies inside another to import from it, internal packages too. The
// requirement itself is left to `go mod tidy`, which adds it once the test imports the driver.
func nestInDriver(goMod *modfile.File, dir string) error {
	for root := range ancestors(filepath.Dir(dir)) {
		driver := modulePath(root)
		if driver == "" {
			continue
		}
		if driver == machinesim {
			return nil
		}
		down, errDown := filepath.Rel(root, dir)
		up, errUp := filepath.Rel(dir, root)
		if err := errors.Join(errDown, errUp); err != nil {
			return err
		}
		nested := path.Join(driver, filepath.ToSlash(down))
		if module.CheckImportPath(nested) != nil {
			nested = path.Join(driver, defaultPath)
		}
		return errors.Join(goMod.AddModuleStmt(nested), goMod.AddReplace(driver, "", filepath.ToSlash(up)+"/", ""))
	}
	return nil
}
