package explore

import (
	"context"
	"slices"

	"github.com/machinesim/machinesim/harness/internal/known"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

// learnKnown files the first breach of a listed scenario as a cause that is no news. Without its expectations it
// may run on into a breach that is not listed. That one counts only if, as written, it fails just as listed.
func (s *Search) learnKnown(ctx context.Context, t *trial, result reports.Result) error {
	breaches := breachesIn(result)
	if len(breaches) == 0 {
		return nil
	}
	lists := func(entry known.Entry) bool {
		return entry.Name == t.written.Name && entry.Check == breaches[0].Check
	}
	if !slices.ContainsFunc(s.options.Known, lists) {
		if written, err := s.options.RunWritten(ctx, t.written); err != nil || written.Verdict != reports.KnownFailure {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.causes = append(s.causes, &cause{symptoms: []string{symptomOf(breaches[0])}, adversities: adversities(t.scenario), known: true})
	return nil
}

// tryWritten keeps a search from passing around a base that `machinesim run` would fail.
func (s *Search) tryWritten(ctx context.Context, base *scenario.Scenario) error {
	result, err := s.options.RunWritten(ctx, base)
	if err != nil || result.Verdict != reports.Fail && result.Verdict != reports.Error {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.repeatsKnownFailure(base, result) {
		s.tally.FailedBases = append(s.tally.FailedBases, result)
		s.options.Failed(result)
	}
	return nil
}

// repeatsKnownFailure says whether a base that is not listed itself fails first by a known cause.
func (s *Search) repeatsKnownFailure(base *scenario.Scenario, result reports.Result) bool {
	return result.Verdict == reports.Fail && result.Failed != nil && !s.options.Known.Lists(base.Name) &&
		slices.ContainsFunc(s.causes, func(c *cause) bool { return c.known && c.explains(symptomOf(*result.Failed), adversities(base)) })
}
