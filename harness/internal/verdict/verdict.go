// Package verdict is the only writer of a scenario's verdict. Others hand it what they know, as typed causes.
// It imports only reports and known.
package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/reports"
)

// Evidence is what is known of one run. With none, it is a pass.
type Evidence struct {
	// Untrusted says why nothing in the run can be believed, such as a control plane that died.
	Untrusted error
	// Gaps are what the driver asked of the cloud that is not modelled.
	Gaps []string
	// Unmet is the expectation that did not hold, and Broken the invariants that did not.
	Unmet  *reports.Failure
	Broken []reports.Failure
	// Unproven says why the steps prove nothing, though what did break stands.
	Unproven []error
	// Lapse is the first way in which the cluster was not as the scenario expects.
	Lapse *Lapse
	// Inapplicable says why the run shows the scenario's premise to be false for this driver. It explains Unmet or
	// Unproven, and never a broken invariant.
	Inapplicable string
}

// Misstep is a cause among Unproven that lies in the scenario: a given world or a step that cannot be carried out.
type Misstep struct{ Cause error }

func (m Misstep) Error() string { return m.Cause.Error() }

// Lapse may be the cause of any failure from its entry on.
type Lapse struct {
	What  string
	Entry int
}

// Of gives a result that has no verdict yet, or whose verdict the evidence overturns, the one that the evidence bears out.
func Of(result reports.Result, e Evidence) reports.Result {
	failures := slices.Clone(e.Broken)
	if e.Unmet != nil {
		failures = append(failures, *e.Unmet)
	}
	slices.SortStableFunc(failures, func(a, b reports.Failure) int { return cmp.Compare(a.Entry, b.Entry) })
	result.Failed, result.AlsoFailed, result.Reason, result.Misstep = nil, nil, "", false
	switch {
	case e.Untrusted != nil:
		result.Verdict, result.Reason = reports.Error, e.Untrusted.Error()
	case len(e.Gaps) > 0:
		result.Verdict, result.Reason = reports.Error, "the driver asked the cloud for what is not modelled: "+strings.Join(e.Gaps, ", ")
	case e.Inapplicable != "" && len(e.Broken) == 0:
		result.Verdict, result.Reason = reports.Skip, e.Inapplicable
	case len(failures) > 0 && e.Lapse != nil && failures[0].Entry >= e.Lapse.Entry:
		result.Verdict, result.Reason = reports.Error, e.Lapse.What+", which may be the cause of this: "+reasonOf(failures[0])
	case len(failures) > 0:
		result.Verdict, result.Reason, result.Failed, result.AlsoFailed = reports.Fail, reasonOf(failures[0]), &failures[0], failures[1:]
	case len(e.Unproven) > 0:
		reasons := make([]string, len(e.Unproven))
		for i, cause := range e.Unproven {
			reasons[i] = cause.Error()
		}
		result.Verdict, result.Reason = reports.Error, strings.Join(reasons, "; ")
		result.Misstep = errors.As(e.Unproven[0], &Misstep{})
	case e.Lapse != nil:
		result.Verdict, result.Reason = reports.Pass, e.Lapse.What
	default:
		result.Verdict = reports.Pass
	}
	return result
}

// Untrusted is Of with only that evidence.
func Untrusted(result reports.Result, cause error) reports.Result {
	return Of(result, Evidence{Untrusted: cause})
}

// Skipped is the result of a scenario that is not started.
func Skipped(result reports.Result, reason string) reports.Result {
	return Of(result, Evidence{Inapplicable: reason})
}

func reasonOf(failure reports.Failure) string {
	if failure.Check == reports.CheckExpect {
		return fmt.Sprintf("expected %s; last seen %s", failure.Expected, failure.LastSeen)
	}
	return failure.Check + ": " + failure.LastSeen
}
