package engine

import (
	"fmt"
	"time"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

// sight is one look at the world.
type sight struct {
	holds bool
	// seen says what was there instead.
	seen string
	// unreadable is set, and holds is not, if a CEL expression failed to evaluate.
	unreadable error
}

// judge looks at the world at rest. An error means that it never will be able to.
type judge func() (sight, error)

func (w *world) expect(e *scenario.Expect, step *reports.Step) (*wait, error) {
	var look judge
	ticking := false
	switch e.Subject() {
	case scenario.AboutMachine:
		look = func() (sight, error) { return w.seeMachine(e), nil }
	case scenario.AboutPool:
		look = func() (sight, error) { return w.seePool(e), nil }
	case scenario.AboutNode:
		look = func() (sight, error) { return w.seeNode(e), nil }
	case scenario.AboutWorkload:
		look = func() (sight, error) { return w.seeWorkload(e), nil }
	case scenario.AboutCloud:
		look = func() (sight, error) { return w.seeCloud(e.Cloud), nil }
	case scenario.AboutObject:
		look = func() (sight, error) { return w.seeObjects(e) }
	case scenario.AboutCalls, scenario.AboutOrder:
		look = func() (sight, error) { return w.seeCalls(e) }
	case scenario.AboutCEL:
		expression, err := scenario.CompileCEL(e.CEL)
		if err != nil {
			return nil, err
		}
		look, ticking = func() (sight, error) { return w.seeCEL(expression) }, expression.UsesNow()
	default:
		return nil, fmt.Errorf("unknown subject %q", e.Subject())
	}
	waiting := w.within(e.Within, look, step, e.String())
	if e.Throughout > 0 {
		waiting = w.throughout(e.Throughout, look, step, e.String())
	}
	waiting.ticking = ticking
	return waiting, nil
}

// within lets an expression be unreadable for a while, as one about a status is until that is first written.
func (w *world) within(limit time.Duration, look judge, step *reports.Step, expected string) *wait {
	waiting := &wait{deadline: w.timeline.Now().Add(limit)}
	waiting.over = func() (bool, error) {
		saw, err := look()
		if waiting.lastSeen = saw.seen; err != nil || saw.holds || w.timeline.Now().Before(waiting.deadline) {
			return saw.holds, err
		}
		return true, w.unmet(saw, step, expected)
	}
	return waiting
}

func (w *world) throughout(span time.Duration, look judge, step *reports.Step, expected string) *wait {
	deadline := w.timeline.Now().Add(span)
	return &wait{deadline: deadline, over: func() (bool, error) {
		saw, err := look()
		if err != nil || saw.holds {
			return !w.timeline.Now().Before(deadline), err
		}
		return true, w.unmet(saw, step, expected)
	}}
}

// unmet ends the run with a failure, unless the expectation could not be judged.
func (w *world) unmet(saw sight, step *reports.Step, expected string) error {
	if saw.unreadable != nil {
		return saw.unreadable
	}
	w.enter(reports.StageEnd)
	w.failure = &reports.Failure{
		Check: reports.CheckExpect, Step: step.Number, Line: step.Line, Entry: len(w.recorder.snapshot().Entries) - 1,
		Time: w.timeline.Now(), Expected: expected, LastSeen: saw.seen,
	}
	return nil
}
