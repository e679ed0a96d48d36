package harness

import (
	"context"
	"math"

	"github.com/machinesim/machinesim/harness/internal/loaded"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

type opener = loaded.Opener

// parts plans the jobs anew, since a search runs far more cases than were selected.
func (s *Suite) parts() (_ loaded.Parts, err error) {
	s.runner, err = s.newRunner(math.MaxInt32)
	return loaded.Parts{
		All: s.all, Selected: s.selected, Known: s.known, Jobs: s.jobs, Runner: s.runner, Console: s.console,
		Run: func(ctx context.Context, one *scenario.Scenario, seed int64) (reports.Result, error) {
			return s.run(ctx, Case{Name: one.Name, Seed: seed, scenario: one})
		},
	}, err
}
