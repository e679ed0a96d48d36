package expect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/state"
)

// calls judges `calls` and `order`.
func (c *Check) calls(s *state.State) (Observation, error) {
	since, reached := s.CallsSince(c.Since)
	if !reached {
		return Observation{}, fmt.Errorf("the mark %s has not been reached", c.Since)
	}
	machine, err := s.MachineName(c.Machine)
	if err != nil {
		// No calls for a machine that never was would prove nothing.
		return Observation{Seen: err.Error()}, nil
	}
	var calls []state.Call
	for _, call := range since {
		if (call.Op == c.Calls || slices.Contains(c.Order, call.Op)) && (machine == "" || call.Machine == machine) {
			calls = append(calls, call)
		}
	}
	if c.Subject() == scenario.AboutOrder {
		return inOrder(c.Order, calls), nil
	}
	return c.pace(calls), nil
}

func (c *Check) pace(calls []state.Call) Observation {
	count := c.CallCount()
	saw := Observation{Holds: count.Allows(len(calls)), Seen: fmt.Sprint("count ", len(calls)), Calls: len(calls)}
	// Calls are recorded as they return, which need not be the order in which they began.
	slices.SortStableFunc(calls, func(a, b state.Call) int { return a.Time.Compare(b.Time) })
	for i := 1; i < len(calls); i++ {
		gap := calls[i].Time.Sub(calls[i-1].Time)
		if gap < c.MinInterval || (c.MaxInterval > 0 && gap > c.MaxInterval) {
			return Observation{Seen: fmt.Sprintf("%s, with %s between calls %d and %d", saw.Seen, gap.Round(time.Millisecond), i, i+1)}
		}
	}
	return saw
}

func inOrder(order []string, calls []state.Call) Observation {
	var runs []string
	for _, call := range calls {
		runs = append(runs, call.Op)
	}
	runs = slices.Compact(runs)
	if len(runs) == 0 {
		return Observation{Seen: "none of these calls"}
	}
	const shown = 12
	return Observation{Holds: slices.Equal(runs, order), Seen: strings.Join(runs[:min(len(runs), shown)], ", then ")}
}
