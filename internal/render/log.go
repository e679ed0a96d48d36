package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/subjectlog"
	"github.com/machinesim/machinesim/internal/tracehash"
)

const maxTellingLines = 6

// eventHeader is how client-go logs the object of an Event, in some 200 characters.
var eventHeader = regexp.MustCompile(`Event\(v1\.ObjectReference\{Kind:"([^"]*)", Namespace:"[^"]*", Name:"([^"]*)"[^}]*\}\)`)

// shownLog is all of the log that a file has room for.
func (r account) shownLog() string {
	const maxLines = 260
	return r.named(strings.Join(lastLines(r.Log, maxLines), "\n"))
}

// tellingLines are the last of the log before the first failure, with repeats folded. Errors, warnings and lines about
// what the failure names go before the rest.
func (r account) tellingLines() []string {
	lines := r.logUpToFailure()
	named := r.namedInFailure()
	var events []event
	position := map[string]int{}
	for i, line := range lines {
		line.Text = eventHeader.ReplaceAllString(line.Text, "Event of $1 $2")
		key := timestampInText.ReplaceAllString(tracehash.Scrub(line.Text), "*")
		if at, repeated := position[key]; repeated {
			events[at].count, events[at].until, events[at].lastEntry = events[at].count+1, line.At, i
			continue
		}
		position[key] = len(events)
		e := event{entry: i, lastEntry: i, at: line.At, until: line.At, count: 1, text: r.named(line.Text)}
		// Conflicts are as routine here as on the timeline.
		if !strings.Contains(e.text, "the object has been modified") {
			if strings.HasPrefix(e.text, "E ") || strings.HasPrefix(e.text, "W ") || strings.HasPrefix(e.text, "F ") {
				e.weight++
			}
			if slices.ContainsFunc(wordsOf(e.text), func(word string) bool { return named[word] && strings.ContainsAny(word, "-/") }) {
				e.weight++
			}
		}
		events = append(events, e)
	}
	// Half are simply the last that say anything, since the errors may be long past.
	slices.SortStableFunc(events, func(a, b event) int {
		return cmp.Or(cmp.Compare(min(b.weight, 1), min(a.weight, 1)), cmp.Compare(b.lastEntry, a.lastEntry))
	})
	slices.SortStableFunc(events[min(len(events), maxTellingLines/2):], func(a, b event) int { return cmp.Compare(b.weight, a.weight) })
	events = events[:min(len(events), maxTellingLines)]
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.entry, b.entry) })

	telling := make([]string, len(events))
	for i, e := range events {
		e.text = printable.Short(e.text, 2*maxEventLength)
		if telling[i] = e.words(); lines[e.entry].Timed {
			telling[i] = clockText(e.at) + "  " + telling[i]
		}
	}
	return telling
}

// logUpToFailure leaves out what the timeline does, and the lines that only continue another.
func (r account) logUpToFailure() []subjectlog.Line {
	lines := slices.DeleteFunc(subjectlog.Lines(r.Log), func(line subjectlog.Line) bool {
		return line.Text == "" || line.Text[0] == ' ' || line.Text[0] == '\t'
	})
	if r.Record == nil || len(r.Record.Entries) == 0 {
		return lines
	}
	start, end := firstStep(r.Record), r.focus()
	until := r.Record.Entries[end].Time
	if r.Failed != nil && r.Failed.Time.After(until) {
		until = r.Failed.Time
	}
	last := until.Sub(r.Record.Entries[start].Time)
	return slices.DeleteFunc(lines, func(line subjectlog.Line) bool { return line.Timed && (line.At > last || line.At < 0 && end >= start) })
}
