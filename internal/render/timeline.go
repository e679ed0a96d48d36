package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/reports"
)

// timeline is a result's record, folded and cut to a length.
type timeline struct {
	events []event
	// skipped[i] counts the lines left out before events[i]; its last element, those after them all.
	skipped []int
}

// story returns the record's events, with those marked at which an invariant broke.
func (r account) story() []event {
	events := narrate(r.Record)
	// A record repeats a few texts thousands of times.
	named := map[string]string{}
	for i := range events {
		for _, text := range []*string{&events[i].text, &events[i].about} {
			if _, done := named[*text]; !done {
				named[*text] = r.named(*text)
			}
			*text = named[*text]
		}
	}
	for _, failure := range r.Failures() {
		if failure.Check != reports.CheckExpect && failure.Entry >= 0 && failure.Entry < len(events) {
			e := &events[failure.Entry]
			// A leak is seen at the end, which is not an event.
			if r.Record.Entries[failure.Entry].Stage == "" {
				e.marked, e.weight = true, max(e.weight, plot)
			}
		}
	}
	return events
}

// focus is the entry at which the first check broke, or else the last. For a pass it is the last of the steps.
func (r account) focus() int {
	last := len(r.Record.Entries) - 1
	if r.Failed != nil && r.Failed.Entry > 0 {
		return min(r.Failed.Entry, last)
	}
	cleanup := slices.IndexFunc(r.Record.Entries, func(e reports.Entry) bool { return e.Stage == reports.StageCleanup })
	if r.Verdict == reports.Pass && cleanup > 0 {
		return cleanup - 1
	}
	return last
}

// tell folds the events of at least the given weight, and keeps the limit that best explain the failure.
func (r account) tell(events []event, least weight, limit int) timeline {
	named := r.namedInFailure()
	events = fold(slices.DeleteFunc(slices.Clone(events), func(e event) bool {
		// A count of calls is explained by the calls, routine or not.
		if e.lane == laneCloud && e.weight == detail && (named["calls"] || named["call"]) {
			op, _, _ := strings.Cut(e.text, " ")
			return !named[op]
		}
		return e.weight < least
	}))
	focus := r.focus()
	leadUpEnd := len(events)
	if i := slices.IndexFunc(events, func(e event) bool { return e.entry > focus }); i >= 0 {
		leadUpEnd = i
	}
	leadUpStart := 0
	if i := leadUpEnd - limit/4; i > 0 && i < len(events) {
		leadUpStart = events[i].entry
	}
	kept, skipped := abridge(events, limit, focus, func(e event) int {
		switch {
		case e.marked:
			return 5
		case e.minor:
			return -1
		case e.entry >= leadUpStart && e.entry <= focus:
			return 4
		case e.weight == landmark:
			return 3
		case named[e.about]:
			return 2
		case e.trouble, e.lane == laneCloud:
			return 1
		}
		return 0
	})
	return timeline{kept, skipped}
}

// namedInFailure returns the words of the failure, among them the names of what it concerns.
func (r account) namedInFailure() map[string]bool {
	named := map[string]bool{}
	if r.Failed == nil {
		return named
	}
	for _, word := range wordsOf(r.Failed.Expected + " " + r.Failed.LastSeen) {
		named[word] = true
	}
	return named
}

// word takes "pool-a/1" as one, and "default/web" as two.
var word = regexp.MustCompile(`[\pL\d]([\pL\d.-]*[\pL\d])?(/\d+\b)?`)

func wordsOf(text string) []string { return word.FindAllString(text, -1) }
