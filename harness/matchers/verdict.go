// Package matchers holds Gomega matchers over a scenario's result and its record. It starts nothing.
package matchers

import (
	"cmp"
	"fmt"

	"github.com/onsi/gomega/types"

	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/reports"
)

// Pass matches a [reports.Result] that passed.
func Pass() types.GomegaMatcher {
	return verdict{"pass", func(result reports.Result) bool { return result.Verdict == reports.Pass }, nil}
}

// FailCheck matches a [reports.Result] in which the check broke: "expect", or an invariant's name.
// An empty name stands for any check. A known failure matches too.
func FailCheck(check string) types.GomegaMatcher {
	return verdict{"fail the check " + check, func(result reports.Result) bool {
		broke := result.Failed != nil && fits(check, result.Failed.Check)
		for _, later := range result.AlsoFailed {
			broke = broke || later.Check == check
		}
		return broke
	}, checkCheck(check)}
}

type verdict struct {
	wanted string
	holds  func(reports.Result) bool
	slip   error
}

// Match refuses a run that proves nothing, so that it cannot satisfy a negated assertion.
func (v verdict) Match(actual any) (bool, error) {
	result, ok := actual.(reports.Result)
	if !ok {
		return false, fmt.Errorf("expected a reports.Result, got %T", actual)
	}
	if err := cmp.Or(v.slip, provesNothing(result)); err != nil {
		return false, err
	}
	return v.holds(result), nil
}

func (v verdict) FailureMessage(actual any) string        { return v.message("to", actual) }
func (v verdict) NegatedFailureMessage(actual any) string { return v.message("not to", actual) }

func (v verdict) message(to string, actual any) string {
	result, _ := actual.(reports.Result)
	return fmt.Sprintf("Expected the scenario %s %s:\n%s", to, v.wanted, render.Text(result))
}

func provesNothing(result reports.Result) error {
	if result.Verdict == reports.Error || result.Verdict == reports.Skip || result.Verdict == "" {
		return fmt.Errorf("the run proves nothing:\n%s", render.Text(result))
	}
	return nil
}
