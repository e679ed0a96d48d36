package harness

import (
	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
)

// Lint checks scenario files, and folders of them, without running anything, and counts the scenarios.
// The error's text has one line, FILE:LINE: CAUSE, for each problem in any of them.
func Lint(paths ...string) (int, error) {
	scenarios, err := mcm.Language.Load(paths...)
	return len(scenarios), err
}
