// Package loaded gives a search the parts of a harness.Suite, which the suite shows to no user.
package loaded

import (
	"context"

	"github.com/machinesim/machinesim/harness/internal/console"
	"github.com/machinesim/machinesim/harness/internal/known"
	"github.com/machinesim/machinesim/harness/internal/runner"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

// Parts are those of a suite that is to run any number of scenarios.
type Parts struct {
	// All is what was read, and Selected what the options chose of it.
	All, Selected []*scenario.Scenario
	Known         known.Failures
	Jobs          int
	Runner        *runner.Runner
	Console       *console.Console
	// Run judges a scenario as `machinesim run` would, known failures included.
	Run func(ctx context.Context, s *scenario.Scenario, seed int64) (reports.Result, error)
}

// Opener is what a suite embeds, under a name that it does not export.
type Opener func() (Parts, error)

func (o Opener) open() (Parts, error) { return o() }

// Open takes apart a suite that has run nothing.
func Open(suite interface{ open() (Parts, error) }) (Parts, error) { return suite.open() }
