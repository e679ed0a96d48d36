// Package defect breaks the reference controller in named ways, by replacing or wrapping its steps.
// Nothing in the controller knows of it. It imports the controller's packages.
package defect

import (
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/controller"
)

// Defect is one way to break the controller.
type Defect struct {
	Name, Description string
	// Apply must be called before the controller runs.
	Apply func(*controller.Controller)
}

// All lists the defects, by name.
func All() []Defect {
	all := slices.Concat(creationDefects(), drainDefects(), deletionDefects(), errorDefects(), poolDefects())
	slices.SortFunc(all, func(a, b Defect) int { return strings.Compare(a.Name, b.Name) })
	return all
}

type parts = *controller.Controller
