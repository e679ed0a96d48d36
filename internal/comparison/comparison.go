// Package comparison sets the verdicts of two runs side by side. Of this module it imports reports and helpers for text.
package comparison

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/reports"
)

// Comparison says how the verdicts of two runs of the same scenarios differ. Each list holds lines of text.
type Comparison struct {
	// Same counts the scenarios that got the same verdict, and that failed at the same check and step if at all.
	Same int
	// Different includes those that ended in Error on both sides, since they prove nothing.
	Different []string
	// Skipped are those that one run or both skipped, with the reason.
	Skipped []string
}

// Of is for runs that differ only in their cluster or clock.
func Of(a, b *reports.Report) (Comparison, error) {
	var c Comparison
	switch {
	case a.Interrupted != "" || b.Interrupted != "":
		return c, errors.New("a run that was cut short cannot be compared")
	case a.WallSeconds > 0 && a.WallSeconds == b.WallSeconds:
		// No two runs take the same time to the nanosecond.
		return c, errors.New("both reports are of one run, which can only agree with itself")
	case a.Subject.Name != b.Subject.Name || a.Subject.Defect != b.Subject.Defect:
		return c, errors.New("the runs are of different controllers")
	case len(a.Results) != len(b.Results):
		return c, fmt.Errorf("one run has %d results, and the other %d", len(a.Results), len(b.Results))
	}
	for _, first := range a.Results {
		i := slices.IndexFunc(b.Results, func(r reports.Result) bool { return r.Name == first.Name && r.Seed == first.Seed })
		if i < 0 {
			return c, fmt.Errorf("only one run has %s with seed %d", printable.Line(first.Name), first.Seed)
		}
		second := b.Results[i]
		both := printable.Line(first.Name) + "\n  " + outcomeIn(a, first) + "\n  " + outcomeIn(b, second)
		switch {
		case first.Verdict == reports.Error || second.Verdict == reports.Error:
			c.Different = append(c.Different, both)
		case first.Verdict == reports.Skip || second.Verdict == reports.Skip:
			c.Skipped = append(c.Skipped, both)
		case outcomeOf(first) != outcomeOf(second):
			c.Different = append(c.Different, both)
		default:
			c.Same++
		}
	}
	return c, nil
}

func outcomeOf(r reports.Result) string {
	if r.Failed == nil {
		return string(r.Verdict)
	}
	return fmt.Sprintf("%s at step %d (%s)", r.Verdict, r.Failed.Step, r.Failed.Check)
}

func outcomeIn(report *reports.Report, r reports.Result) string {
	return printable.Line(strings.TrimSuffix(fmt.Sprintf("%s, %s clock: %s: %s", report.Cluster, report.Clock, outcomeOf(r), r.Reason), ": "))
}

// Text lists what was skipped and what differs, and sums up.
func (c Comparison) Text() string {
	var text strings.Builder
	for _, skipped := range c.Skipped {
		text.WriteString("NOT COMPARED " + skipped + "\n")
	}
	for _, different := range c.Different {
		text.WriteString("DIFFERENT " + different + "\n")
	}
	fmt.Fprintf(&text, "%d the same, %d different, %d not compared\n", c.Same, len(c.Different), len(c.Skipped))
	return text.String()
}
