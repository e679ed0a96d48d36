package explore

import (
	"context"
	"slices"

	"github.com/machinesim/machinesim/harness/internal/known"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

// knownCause is one that an entry of the known failures describes.
type knownCause struct {
	cause
	entry known.Entry
}

// describes leaves the step aside, since a case has other steps than the listed scenario.
func describes(entry known.Entry, breach reports.Failure) bool {
	entry.Step = breach.Step
	return entry.Matches(breach)
}

// learnKnown files those breaches of a listed scenario that its entries describe. Any other is news.
func (s *Search) learnKnown(t *trial, result reports.Result) {
	s.knownMu.Lock()
	defer s.knownMu.Unlock()
	for _, breach := range breachesIn(result) {
		for _, entry := range s.options.Known.Of(t.written.Name) {
			if describes(entry, breach) {
				s.known = append(s.known, knownCause{cause{[]symptom{symptomOf(breach, result.Record)}, adversities(t.scenario)}, entry})
			}
		}
	}
}

func (s *Search) isKnown(run *scenario.Scenario, breach reports.Failure, record *reports.Record) bool {
	s.knownMu.Lock()
	defer s.knownMu.Unlock()
	return slices.ContainsFunc(s.known, func(c knownCause) bool {
		return describes(c.entry, breach) && c.explains(symptomOf(breach, record), adversities(run))
	})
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
		s.isKnown(base, *result.Failed, result.Record)
}
