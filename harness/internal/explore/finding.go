package explore

import (
	"context"
	"slices"
	"time"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

const (
	confirmations = 2
	// One fault of a controller can often be reached through many kinds of adversity.
	maxCausesOfASymptom = 3
	maxShrinkTime       = 2 * time.Minute
)

// Finding is a scenario that breaks an invariant each time it is run.
type Finding struct {
	// Number counts from 1, and stays the same as the finding shrinks.
	Number   int
	Scenario *scenario.Scenario
	// Breach says what broke, and Result is the run that showed it.
	Breach reports.Failure
	Result reports.Result
	// Found is how long the search had run, and Shrunk says that this is its last form.
	Found  time.Duration
	Shrunk bool
}

// cause groups the cases that have one symptom, under the same adversities or more.
type cause struct {
	symptoms    []symptom
	adversities []string
}

func (c *cause) explains(seen symptom, adversities []string) bool {
	missing := func(needed string) bool { return !slices.Contains(adversities, needed) }
	return slices.Contains(c.symptoms, seen) && !slices.ContainsFunc(c.adversities, missing)
}

// breachesIn leaves out a given world that never turned healthy, which is no invariant.
func breachesIn(result reports.Result) []reports.Failure {
	if result.Failed == nil {
		return nil
	}
	all := append([]reports.Failure{*result.Failed}, result.AlsoFailed...)
	return slices.DeleteFunc(all, func(f reports.Failure) bool { return f.Check == reports.CheckExpect })
}

// follow looks into the first breach in a case's result, if its cause is new. Later ones may only be its effects.
func (s *Search) follow(ctx context.Context, t *trial, result reports.Result) error {
	breaches := breachesIn(result)
	if len(breaches) == 0 || t.foreign {
		return nil
	}
	// While this is shrunk it needs no adversity, and so stands for every case with its symptom.
	claim := &cause{symptoms: []symptom{symptomOf(breaches[0], result.Record)}}
	s.mu.Lock()
	isNew := !s.isKnown(t.scenario, breaches[0], result.Record) && s.causeOf(claim.symptoms[0], adversities(t.scenario)) == nil
	if isNew {
		s.causes = append(s.causes, claim)
	}
	s.mu.Unlock()
	if !isNew {
		return nil
	}
	return s.investigate(ctx, claim, Finding{Scenario: t.scenario, Breach: breaches[0], Result: result, Found: time.Since(s.began)})
}

func (s *Search) causeOf(seen symptom, adversities []string) *cause {
	alike := 0
	for _, c := range s.causes {
		if slices.Contains(c.symptoms, seen) {
			alike++
		}
		if c.explains(seen, adversities) || alike >= maxCausesOfASymptom {
			return c
		}
	}
	return nil
}

// investigate keeps a finding as soon as it is confirmed, so that an interruption does not lose it.
func (s *Search) investigate(ctx context.Context, claim *cause, finding Finding) error {
	finding, confirmed, err := s.rerun(ctx, finding, finding.Scenario, confirmations)
	s.mu.Lock()
	if confirmed {
		s.tally.Findings++
		s.numbered++
		finding.Number = s.numbered
	} else if err == nil {
		s.tally.Unconfirmed++
		s.withdraw(claim)
	}
	s.mu.Unlock()
	if !confirmed {
		return err
	}
	if err := s.options.Keep(finding); err != nil {
		return err
	}
	if finding, err = s.shrinkFinding(ctx, finding); err != nil {
		return err
	}
	finding.Shrunk = true
	if s.settle(claim, finding) {
		return s.options.Keep(finding)
	}
	return s.options.Drop(finding)
}

func (s *Search) withdraw(claim *cause) {
	s.causes = slices.DeleteFunc(s.causes, func(c *cause) bool { return c == claim })
}

// settle files a shrunk finding under its cause, and says whether that is a new one.
func (s *Search) settle(claim *cause, finding Finding) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.withdraw(claim)
	seen, needed := symptomOf(finding.Breach, finding.Result.Record), adversities(finding.Scenario)
	if earlier := s.causeOf(seen, needed); earlier != nil {
		earlier.symptoms = append(earlier.symptoms, claim.symptoms...)
		s.tally.Findings--
		return false
	}
	claim.symptoms, claim.adversities = append(claim.symptoms, seen), needed
	s.causes = append(s.causes, claim)
	return true
}

// shrinkFinding confirms only the smallest form. If that does not hold, as it may not for a subject that
// leaves its order to chance, it goes back through the larger ones.
func (s *Search) shrinkFinding(ctx context.Context, finding Finding) (Finding, error) {
	var forms []*scenario.Scenario
	deadline := time.Now().Add(maxShrinkTime)
	_, err := shrink(finding.Scenario, func(candidate *scenario.Scenario) (bool, error) {
		if time.Now().After(deadline) {
			return false, nil
		}
		_, fails, err := s.rerun(ctx, finding, candidate, 1)
		if fails {
			forms = append(forms, candidate)
		}
		return fails, err
	})
	for i := len(forms) - 1; i >= 0 && err == nil; i-- {
		var smaller Finding
		var confirmed bool
		if smaller, confirmed, err = s.rerun(ctx, finding, forms[i], confirmations); confirmed {
			return smaller, nil
		}
	}
	return finding, err
}

// rerun says whether a scenario breaks the finding's invariant first, every time, and gives the finding in that form.
// A form whose breach is known does not count, or shrinking could lose a new fault in an old one.
func (s *Search) rerun(ctx context.Context, finding Finding, form *scenario.Scenario, times int) (Finding, bool, error) {
	for range times {
		result, err := s.options.Run(ctx, form)
		breaches := breachesIn(result)
		if err != nil || len(breaches) == 0 || breaches[0].Check != finding.Breach.Check || s.isKnown(form, breaches[0], result.Record) {
			return finding, false, err
		}
		finding.Scenario, finding.Breach, finding.Result = form, breaches[0], result
	}
	return finding, true, nil
}
