// Package explore looks for runs that break an invariant, among scenarios that nobody wrote. It sweeps
// disturbances over base scenarios and draws others at random, then shrinks and confirms what it finds.
// It may import scenario, selection and reports, and starts no process: whoever calls it supplies Run.
package explore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/machinesim/machinesim/harness/internal/known"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/selection"
	"github.com/machinesim/machinesim/reports"
)

// Strategy says where cases come from.
type Strategy string

// The strategies.
const (
	// Sweep disturbs each write and driver call of the base scenarios in turn.
	Sweep Strategy = "sweep"
	// Random uses no base scenario.
	Random Strategy = "random"
	// All does both, and also varies the base scenarios at random.
	All Strategy = "all"
)

const (
	caseFile = "case.yaml"
	// After this many cases in a row that the harness could not run, the next will fare no better.
	maxBrokenInARow = 5
)

// Options say what to explore.
type Options struct {
	// Run runs one scenario, always with the same seed. An error ends the search.
	Run func(context.Context, *scenario.Scenario) (reports.Result, error)
	// RunWritten runs a base with its expectations, and judges it as `machinesim run` would.
	RunWritten func(context.Context, *scenario.Scenario) (reports.Result, error)
	// Bases have their expectations replaced by waits. What those in Known are known to break is no finding.
	Bases []*scenario.Scenario
	Known known.Failures
	// KnownElsewhere are known to fail and are no bases. They are run only to learn what they break.
	KnownElsewhere []*scenario.Scenario
	// Features are the subject's.
	Features []string
	Strategy Strategy
	Seed     int64
	Shard    selection.Shard
	Jobs     int
	// The search stops at Budget, or at either count unless that is zero. The budget starts once the known
	// scenarios have run. Findings in hand are still shrunk.
	Budget                time.Duration
	MaxCases, MaxFindings int
	// Keep is given a finding once it is confirmed, and again each time it is smaller. Drop takes back one
	// that turned out to have an earlier one's cause.
	Keep, Drop func(Finding) error
	// Broken is given each case that the harness failed to run.
	Broken func(*scenario.Scenario, reports.Result) error
	// Failed is given the result of each base that fails undisturbed.
	Failed func(reports.Result)
}

// Tally counts a search's work.
type Tally struct {
	// Cases counts those that were judged. It leaves out the runs that shrink and confirm, and bases as written.
	Cases, States int
	// Findings counts causes. Unconfirmed counts breaches that reruns did not repeat.
	Findings, Unconfirmed int
	// Broken counts the cases that the harness failed to run.
	Broken int
	// Skipped counts the cases that were skipped, by the reason.
	Skipped map[string]int
	// FailedBases are the results of the bases that fail with no disturbance.
	FailedBases []reports.Result
	// KnownLeft counts the known scenarios that have yet to run, and Spent is the budget used since.
	KnownLeft int
	Spent     time.Duration
}

// Search is one exploration. Tally may be called while it runs.
type Search struct {
	options Options
	began   time.Time

	mu           sync.Mutex
	budgetFrom   time.Time
	supply       *supply
	causes       []*cause
	tally        Tally
	drawn        int
	numbered     int
	running      int
	brokenInARow int
	// learned is signalled when a case ends, since that may give the supply more to offer.
	learned *sync.Cond

	knownMu sync.Mutex
	known   []knownCause
}

// New prepares a search.
func New(options Options) *Search {
	s := &Search{options: options, supply: newSupply(options), budgetFrom: time.Now(), tally: Tally{Skipped: map[string]int{}}}
	s.learned = sync.NewCond(&s.mu)
	return s
}

// Tally counts the work so far.
func (s *Search) Tally() Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	tally := s.tally
	tally.States, tally.Skipped, tally.FailedBases = len(s.supply.states), maps.Clone(tally.Skipped), slices.Clone(tally.FailedBases)
	tally.KnownLeft, tally.Spent = s.supply.knownPending, time.Since(s.budgetFrom)
	return tally
}

// Run searches until the budget is spent, the cases run out or ctx ends. The findings so far stay kept.
func (s *Search) Run(ctx context.Context) error {
	s.mu.Lock()
	s.began, s.budgetFrom = time.Now(), time.Now()
	s.mu.Unlock()
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	var jobs sync.WaitGroup
	for range max(1, s.options.Jobs) {
		jobs.Go(func() {
			for next := s.take(ctx); next != nil; next = s.take(ctx) {
				if err := s.try(ctx, next); err != nil {
					halt(err)
				}
			}
		})
	}
	jobs.Wait()
	return context.Cause(ctx)
}

func (s *Search) take(ctx context.Context) *trial {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ctx.Err() == nil {
		offer := s.supply.next
		if s.enough() {
			if s.tally.Findings+len(s.tally.FailedBases) > 0 {
				break
			}
			// The search is about to say that all is well.
			offer = s.supply.nextUnchecked
		}
		if next := offer(); next != nil {
			if next.counts() {
				s.drawn++
			}
			s.running++
			return next
		}
		if s.running == 0 {
			break
		}
		s.learned.Wait()
	}
	return nil
}

func (s *Search) enough() bool {
	reached := func(count, limit int) bool { return limit > 0 && count >= limit }
	spent := s.supply.knownPending == 0 && time.Since(s.budgetFrom) >= s.options.Budget
	return spent || reached(s.drawn, s.options.MaxCases) || reached(s.tally.Findings, s.options.MaxFindings)
}

func (s *Search) try(ctx context.Context, t *trial) error {
	if t.asWritten {
		defer s.ended()
		return s.tryWritten(ctx, t.written)
	}
	result, err := s.options.Run(ctx, t.scenario)
	if err == nil && t.known {
		s.learnKnown(t, result)
	}
	// A drawn step may name a machine that is gone by then. That costs only the case.
	broken := err == nil && result.Verdict == reports.Error && !result.Misstep

	s.mu.Lock()
	s.running--
	if err == nil {
		s.count(t, result, broken)
		s.supply.learn(t, result)
	}
	s.brokenInARow++
	if broken {
		s.tally.Broken++
	} else {
		s.brokenInARow = 0
	}
	hopeless := s.brokenInARow >= maxBrokenInARow
	s.learned.Broadcast()
	s.mu.Unlock()

	switch {
	case err != nil:
		return err
	case hopeless:
		return errors.Join(fmt.Errorf("%d cases in a row could not be run: %s", maxBrokenInARow, result.Reason), s.options.Broken(t.scenario, result))
	case broken:
		return s.options.Broken(t.scenario, result)
	}
	if err := s.follow(ctx, t, result); err != nil || !t.isOwnBase() || result.Verdict == reports.Pass {
		return err
	}
	// One that passed waits for its turn, but this cannot be left to the budget.
	return s.tryWritten(ctx, t.written)
}

func (s *Search) ended() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	s.learned.Broadcast()
}

// count gives back the place of a case that was neither judged nor broken.
func (s *Search) count(t *trial, result reports.Result, broken bool) {
	if t.known {
		s.budgetFrom = time.Now()
	}
	switch {
	case !t.counts() || broken:
	case result.Verdict == reports.Pass || result.Verdict == reports.Fail:
		s.tally.Cases++
	default:
		s.drawn--
		reason := "a drawn step could not be taken"
		if result.Verdict == reports.Skip {
			reason = result.Reason
		}
		s.tally.Skipped[reason]++
	}
}
