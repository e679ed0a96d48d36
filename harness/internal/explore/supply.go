package explore

import (
	"math/rand/v2"
	"slices"

	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/reports"
)

const (
	maxCorpus = 400
	// A case with a longer record takes seconds, and so would all that is derived from it.
	maxCorpusEntries = 1200
	// A base as written finds no new breach, so the bases must not use up a short budget a second time.
	casesBetweenChecks = 3
)

// trial is a case to run.
type trial struct {
	scenario *scenario.Scenario
	// written is set for a base, which is a written scenario, undisturbed. asWritten keeps its expectations too.
	written   *scenario.Scenario
	asWritten bool
	// Every shard runs a base, to learn its sweep, but for all shards except one it is foreign. What a known base
	// breaks is no news.
	foreign, known bool
}

func (t *trial) isOwnBase() bool { return t.written != nil && !t.foreign }

// counts says whether it is one of this search's cases.
func (t *trial) counts() bool { return !t.foreign && !t.asWritten }

// supply deals cases: the bases first, and then in turn a sweep's next, a variation of a case that reached
// new states, and a fresh one. Between those, it deals each base once more as it was written.
type supply struct {
	options   Options
	random    *rand.Rand
	draw      drawer
	bases     []*trial
	unchecked []*scenario.Scenario
	sweeps    []*sweep
	corpus    []*scenario.Scenario
	states    map[uint64]struct{}
	// knownPending holds back all else, which might find a known failure before it is known.
	knownPending, dealt int
	// checkAt is the value of dealt at which the next unchecked base is due.
	checkAt int
}

func newSupply(options Options) *supply {
	random := rand.New(rand.NewPCG(uint64(options.Seed), uint64(options.Shard.Index)))
	s := &supply{options: options, random: random, draw: drawer{random, options.Features}, states: map[uint64]struct{}{}}
	for _, i := range random.Perm(len(options.Bases)) {
		written := options.Bases[i]
		next := &trial{written: written, foreign: !s.owns(uint64(i)), known: options.Known.Lists(written.Name)}
		if next.known {
			s.knownPending++
			s.bases = slices.Insert(s.bases, 0, next)
		} else if options.Strategy != Random {
			s.bases = append(s.bases, next)
		}
	}
	for _, written := range options.KnownElsewhere {
		s.knownPending++
		s.bases = slices.Insert(s.bases, 0, &trial{written: written, foreign: true, known: true})
	}
	return s
}

func (s *supply) owns(number uint64) bool {
	return number%uint64(s.options.Shard.Count) == uint64(s.options.Shard.Index-1)
}

// next returns nil if there is nothing to run, at least until a running case has ended.
func (s *supply) next() *trial {
	for len(s.bases) > 0 && (s.knownPending == 0 || s.bases[0].known) {
		next := s.bases[0]
		s.bases = s.bases[1:]
		if next.scenario = withoutExpectations(next.written); next.scenario != nil {
			return next
		}
		if next.known {
			s.knownPending--
		}
	}
	for s.knownPending == 0 {
		more := s.options.Strategy != Sweep || len(s.sweeps) > 0
		if len(s.unchecked) > 0 && (s.dealt >= s.checkAt || !more) {
			return s.nextUnchecked()
		}
		if !more {
			break
		}
		if drawn := s.deal(); drawn != nil {
			return &trial{scenario: drawn}
		}
	}
	return nil
}

func (s *supply) nextUnchecked() *trial {
	if len(s.unchecked) == 0 {
		return nil
	}
	next := &trial{written: s.unchecked[0], asWritten: true}
	s.unchecked, s.checkAt = s.unchecked[1:], s.dealt+casesBetweenChecks
	return next
}

// deal returns nil for a draw that came to no valid scenario.
func (s *supply) deal() *scenario.Scenario {
	s.dealt++
	switch {
	case len(s.sweeps) > 0 && (s.options.Strategy == Sweep || s.dealt%2 == 0):
		i := s.random.IntN(len(s.sweeps))
		swept := s.sweeps[i].next()
		if s.sweeps[i].over() {
			s.sweeps = slices.Delete(s.sweeps, i, i+1)
		}
		return swept
	case len(s.corpus) > 0 && s.random.IntN(3) > 0:
		// The later of two draws favours the cases that reached something new most recently.
		parent := s.corpus[max(s.random.IntN(len(s.corpus)), s.random.IntN(len(s.corpus)))]
		return vary(parent, s.draw.mutate)
	}
	return reread(s.draw.scenario())
}

func (s *supply) learn(t *trial, result reports.Result) {
	if t.known {
		s.knownPending--
	}
	if t.isOwnBase() && result.Verdict == reports.Pass {
		s.unchecked = append(s.unchecked, t.written)
	}
	if result.Record == nil {
		return
	}
	before := len(s.states)
	for state := range statesOf(result.Record) {
		s.states[state] = struct{}{}
	}
	// What is derived from a case that fails would mostly fail in the same way.
	if result.Verdict != reports.Pass || t.known {
		return
	}
	if t.written != nil {
		if planned := planSweep(t.scenario, result.Record, s.owns); !planned.over() {
			s.random.Shuffle(len(planned.left), func(i, j int) { planned.left[i], planned.left[j] = planned.left[j], planned.left[i] })
			s.sweeps = append(s.sweeps, planned)
		}
	}
	if len(s.states) > before && len(result.Record.Entries) <= maxCorpusEntries {
		s.corpus = append(s.corpus, t.scenario)
		if len(s.corpus) > maxCorpus {
			s.corpus = slices.Delete(s.corpus, 0, 1)
		}
	}
}
