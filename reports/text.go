package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A failure must fit on a screen or two, whatever the size of its record.
const (
	maxTextEvents    = 30
	maxTextFailures  = 4
	maxTextExchanges = 8
	maxStackLines    = 40
	maxLogLines      = 10
	maxEventLength   = 240
	maxFieldLength   = 1000
)

func (r Result) label() string {
	switch {
	case r.UnexpectedPass != "":
		return "FIXED"
	case r.Verdict == KnownFailure:
		return "KNOWN"
	}
	return strings.ToUpper(Printable(string(r.Verdict)))
}

// NeedsAttention says whether the result deserves its whole Text in a run's output, and not just its Line.
func (r Result) NeedsAttention() bool {
	return r.UnexpectedPass != "" || r.Verdict != Pass && r.Verdict != Skip && r.Verdict != KnownFailure
}

// Line is the result on one line, without a line break.
func (r Result) Line() string {
	head := r.label() + " " + Printable(r.Name)
	if why := r.headline(); why != "" {
		return head + "   " + printableLine(why, maxEventLength)
	}
	return head + "   " + r.timing()
}

func (r Result) timing() string {
	return fmt.Sprintf("%s in %.2fs", clockText(seconds(r.VirtualSeconds)), r.WallSeconds)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// headline says in a few words why the result is not a plain pass.
func (r Result) headline() string {
	switch {
	case r.UnexpectedPass != "":
		return r.UnexpectedPass
	case r.Verdict == Pass:
		return ""
	case r.Verdict == KnownFailure && r.KnownReason != "":
		return r.KnownReason
	case r.Reason == "" && r.Failed != nil:
		return joinWords("; last seen ", "expected "+r.Failed.expectation(), r.Failed.LastSeen)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(r.Reason), "\n")
	return first
}

func (f Failure) expectation() string {
	if f.Check == CheckExpect || strings.HasPrefix(f.Expected, f.Check) {
		return cmp.Or(f.Expected, f.Check)
	}
	return joinWords(": ", f.Check, f.Expected)
}

// place is FILE:LINE of the failure, as far as it is known.
func (r Result) place() string {
	if r.File != "" && r.Failed != nil && r.Failed.Line > 0 {
		return fmt.Sprintf("%s:%d", r.File, r.Failed.Line)
	}
	return r.File
}

// Text explains the result in lines that are safe for a terminal: the rule, what was expected and seen, what
// led there, and how to run it again. For a pass or a skip it is the Line. It ends in a line break.
func (r Result) Text() string {
	if r.UnexpectedPass == "" && (r.Verdict == Pass || r.Verdict == Skip) {
		return r.Line() + "\n"
	}
	var b textBlock
	b.line(joinWords("   ", r.label()+" "+Printable(r.Name), Printable(r.place())))
	if r.Rule != "" {
		b.line("  " + printableLine(r.Rule, maxFieldLength))
	}
	for _, field := range r.findings(maxTextFailures) {
		b.field(field.Label, field.Text)
	}
	if r.Verdict != Pass {
		b.events(r)
		b.exchanges(r.Exchanges)
		b.lines("stack", firstLines(fromThePanic(r.stack()), maxStackLines))
		if r.Verdict == Error {
			b.lines("log", lastLines(r.Log, maxLogLines))
		}
	}
	if r.Replay != "" {
		// A command that is cut short would run something else.
		b.labelled("replay", Printable(r.Replay))
	}
	return b.String()
}

// finding is one labelled line of a result's explanation.
type finding struct{ Label, Text string }

func (r Result) findings(maxFailures int) []finding {
	var found []finding
	if r.Failed == nil || r.Verdict == Error {
		found = append(found, finding{"reason", r.Reason})
	}
	for i, failure := range r.Failures() {
		if i == 0 {
			found = append(found, finding{"expected", failure.expectation()}, finding{"last seen", failure.LastSeen})
			continue
		}
		if i == maxFailures {
			found = append(found, finding{"also", fmt.Sprintf("%d more, in report.json", len(r.AlsoFailed)+1-i)})
			break
		}
		what := failure.Check
		if what == CheckExpect {
			what = "expected " + failure.Expected
		}
		found = append(found, finding{"also", joinWords(": ", fmt.Sprintf("at step %d, %s", failure.Step, what), failure.LastSeen)})
	}
	found = append(found, finding{"effect", r.Consequence}, finding{"known", r.KnownReason}, finding{"fixed", r.UnexpectedPass})
	return slices.DeleteFunc(found, func(f finding) bool { return f.Text == "" })
}

// shownLog is the end of the log, as much as a file has room for.
func (r Result) shownLog() string {
	const maxLines = 200
	return strings.Join(lastLines(r.Log, maxLines), "\n")
}

// stack is that of the subject's first panic.
func (r Result) stack() string {
	if r.Record != nil {
		for _, entry := range r.Record.Entries {
			if entry.Crash != nil {
				return entry.Crash.Stack
			}
		}
	}
	return ""
}

// fromThePanic drops the frames that caught a panic, so that the stack starts where it was raised.
func fromThePanic(stack string) string {
	_, frames, _ := strings.Cut(stack, "\npanic(")
	// The first two lines are the rest of the runtime's own frame.
	if lines := strings.SplitN(frames, "\n", 3); len(lines) == 3 {
		return lines[2]
	}
	return stack
}

type textBlock struct{ strings.Builder }

func (b *textBlock) line(text string) { b.WriteString(strings.TrimRight(text, " ") + "\n") }

func (b *textBlock) labelled(label, text string) { b.line(fmt.Sprintf("  %-9s  %s", label, text)) }

func (b *textBlock) field(label, text string) { b.lines(label, firstLines(text, maxStackLines)) }

// lines indents every line after the first, so that no text can pass for a line of the report.
func (b *textBlock) lines(label string, lines []string) {
	for _, line := range lines {
		b.labelled(label, strings.ReplaceAll(line, "\t", "    "))
		label = ""
	}
}

func (b *textBlock) events(r Result) {
	events := r.story()
	if len(events) == 0 {
		return
	}
	start, end := r.Record.firstStep(), r.focus()
	if end < start {
		start = 0
	}
	told := r.tell(events[start:end+1], plot, maxTextEvents)
	for i, skipped := range told.skipped {
		if skipped > 0 {
			b.line(fmt.Sprintf("%7s  %-7s  (%s left out)", "", "...", counted(skipped, "line")))
		}
		if i < len(told.events) {
			e := told.events[i]
			e.text = printableLine(e.text, maxEventLength)
			b.line(fmt.Sprintf("%7s  %-7s  %s", clockText(e.at), e.lane, e.words()))
		}
	}
}

func (b *textBlock) exchanges(all []Exchange) {
	shown := lastExchanges(all, maxTextExchanges)
	if len(shown) < len(all) {
		b.labelled("http", fmt.Sprintf("(%s left out)", counted(len(all)-len(shown), "exchange")))
	}
	for _, exchange := range shown {
		b.labelled("http", exchange.words())
		for _, body := range []finding{{"> ", exchange.Request}, {"< ", exchange.Response}} {
			if body.Text != "" {
				b.labelled("", body.Label+printableLine(strings.Join(strings.Fields(body.Text), " "), 2*maxEventLength))
			}
		}
	}
}

// lastExchanges keeps the last few exchanges, and before them the first that a fault shaped.
func lastExchanges(all []Exchange, limit int) []Exchange {
	if len(all) <= limit {
		return all
	}
	last := slices.Clone(all[len(all)-limit:])
	if i := slices.IndexFunc(all, func(e Exchange) bool { return e.Fault != "" }); i >= 0 && i < len(all)-limit {
		last[0] = all[i]
	}
	return last
}

func (e Exchange) words() string {
	text := printableLine(joinWords(" ", e.Method, e.URL), maxEventLength) + " -> no answer"
	if e.Status != 0 {
		text = strings.TrimSuffix(text, "no answer") + fmt.Sprint(e.Status)
	}
	if e.Fault != "" {
		text += " (" + Printable(e.Fault) + ")"
	}
	return text
}

func splitLines(text string) []string {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	lines := strings.Split(PrintableLines(text), "\n")
	for i, line := range lines {
		lines[i] = clip(line, maxFieldLength)
	}
	return lines
}

func firstLines(text string, limit int) []string {
	lines := splitLines(text)
	if len(lines) > limit {
		return append(lines[:limit], fmt.Sprintf("(%s left out)", counted(len(lines)-limit, "line")))
	}
	return lines
}

func lastLines(text string, limit int) []string {
	lines := splitLines(text)
	return lines[max(0, len(lines)-limit):]
}
