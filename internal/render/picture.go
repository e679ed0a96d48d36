package render

import (
	"fmt"
	"slices"
	"time"

	"github.com/machinesim/machinesim/internal/phrase"
	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/reports"
)

// longWait is the shortest pause that a timeline shows as a fold.
const longWait = time.Minute

// row is a line of the list under a chart.
type row struct {
	ID, Time string
	Lane     Lane
	Text     string
	// Repeats says how often, and until when, it happened.
	Repeats string
	// Kind is "gap" or "failure" for a row that is not an event; for an event, "marked", "trouble" or "".
	Kind string
}

// breach is a failure's place on a timeline.
type breach struct {
	reports.Failure
	at time.Duration
}

// picture returns the chart and the list that show the result's record in report.html.
func (r account) picture(id string) (*chart, []row) {
	events := r.story()
	if len(events) == 0 {
		return nil, nil
	}
	start, end := r.shownRange()
	breaches := r.breaches(events)
	for _, b := range breaches {
		if b.Check != reports.CheckExpect {
			continue
		}
		for i := b.Entry; i >= 0; i-- {
			if step := r.Record.Entries[i].Step; step != nil && step.Number == b.Step && step.Verb == "expect" {
				events[i].marked = true
				break
			}
		}
	}
	limit := maxPassEvents
	if r.Verdict != reports.Pass {
		limit = maxFailureEvents
	}
	told := r.tell(events[start:end], detail, limit)
	if len(told.events) == 0 {
		return nil, nil
	}
	return r.chart(id, events[:end], start, told, breaches), told.rows(id, breaches)
}

// shownRange leaves out the building of the given world and the clean-up, unless something broke there.
func (r account) shownRange() (start, end int) {
	entries := r.Record.Entries
	start, end = firstStep(r.Record), slices.IndexFunc(entries, func(e reports.Entry) bool { return e.Stage == reports.StageCleanup })
	if end < start || r.Verdict == reports.Error {
		end = len(entries)
	}
	for _, failure := range r.Failures() {
		if failure.Entry < start {
			start = 0
		}
		if failure.Entry >= end {
			end = len(entries)
		}
	}
	return start, end
}

func (r account) breaches(events []event) []breach {
	var breaches []breach
	for _, failure := range r.Failures() {
		if failure.Entry <= 0 || failure.Entry >= len(events) {
			failure.Entry = len(events) - 1
		}
		b := breach{failure, events[failure.Entry].at}
		if entered := r.Record.Entries[failure.Entry].Time; failure.Time.After(entered) {
			b.at += failure.Time.Sub(entered)
		}
		breaches = append(breaches, b)
	}
	slices.SortStableFunc(breaches, func(a, b breach) int { return a.Entry - b.Entry })
	return breaches
}

func (b breach) words() string {
	// The invariant's rule stands above the chart.
	if b.Check != reports.CheckExpect && b.LastSeen != "" {
		return printable.Short(b.Check+": "+b.LastSeen, maxFieldLength)
	}
	return printable.Short(phrase.Join("; last seen: ", "expected "+expectation(b.Failure), b.LastSeen), maxFieldLength)
}

func rowID(result string, entry int) string { return fmt.Sprintf("%s-%d", result, entry) }

func (t timeline) rows(id string, breaches []breach) []row {
	var rows []row
	previous := t.events[0].at
	add := func(at time.Duration, next row) {
		if at-previous >= longWait {
			rows = append(rows, row{Kind: "gap", Text: clockText(at-previous) + " later"})
		}
		next.Time, previous = clockText(at), at
		rows = append(rows, next)
	}
	for i, skipped := range t.skipped {
		if skipped > 0 {
			rows = append(rows, row{Kind: "gap", Text: phrase.Counted(skipped, "line") + " left out; the record has them all"})
		}
		for len(breaches) > 0 && (i == len(t.events) || breaches[0].Entry < t.events[i].entry) {
			add(breaches[0].at, row{Kind: "failure", Lane: "failed", Text: breaches[0].words()})
			breaches = breaches[1:]
		}
		if i < len(t.events) {
			e := t.events[i]
			add(e.at, row{ID: rowID(id, e.entry), Lane: e.lane, Text: printable.Short(e.text, maxPageEventLength), Repeats: e.repeats(), Kind: e.kind()})
		}
	}
	return rows
}

func (e event) kind() string {
	switch {
	case e.marked:
		return "marked"
	case e.trouble:
		return "trouble"
	}
	return ""
}
