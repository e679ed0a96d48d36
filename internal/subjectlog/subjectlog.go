// Package subjectlog keeps what a subject logs, on the timeline's clock, and reads that text back.
// It imports nothing of this module.
package subjectlog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// A failure may come long before the end of a run, so far more is buffered than a result keeps.
	bufferBytes = 8 << 20
	keptBytes   = 64 << 10
	linesBefore = 200
	linesAfter  = 50
)

var (
	// klogHeader has the date, which is not the timeline's, and the process ID.
	klogHeader = regexp.MustCompile(`^([IWEF])\d{4} \d\d:\d\d:\d\d\.\d{6} +\d+ `)
	stamp      = regexp.MustCompile(`^\[(-?[\d.hms]+s)\] `)
)

// Buffer holds the end of a log. The zero value is ready.
type Buffer struct {
	lines []written
	bytes int
}

type written struct {
	at   time.Time
	text string
}

// Add appends one line, written at that time of the scenario's clock.
func (b *Buffer) Add(at time.Time, line string) {
	b.lines, b.bytes = append(b.lines, written{at, strings.TrimRight(line, "\r\n")}), b.bytes+cost(line)
	if b.bytes > 2*bufferBytes {
		b.lines, b.bytes = slices.Clone(last(b.lines, len(b.lines), bufferBytes)), bufferBytes
	}
}

// cost counts an empty line too.
func cost(line string) int { return len(line) + 40 }

// last drops whole lines, since a secret that is cut in two is harder to redact.
func last(lines []written, count, bytes int) []written {
	first := len(lines)
	for ; first > max(0, len(lines)-count) && bytes > 0; first-- {
		bytes -= cost(lines[first-1].text)
	}
	return lines[first:]
}

// DropLast forgets that many lines.
func (b *Buffer) DropLast(count int) { b.lines = b.lines[:max(0, len(b.lines)-count)] }

// Text gives the last lines up to a failure and the last of those after it, or with the zero time just the last.
// Each of klog's entries, and any other line at which the time has moved, starts with the time since origin: "[5m0s] ".
// The rest stay as they are, so that a secret of several lines is still found.
func (b *Buffer) Text(origin, failure time.Time) string {
	split := slices.IndexFunc(b.lines, func(line written) bool { return !failure.IsZero() && line.at.After(failure) })
	if split < 0 {
		split = len(b.lines)
	}
	before, after := last(b.lines[:split], linesBefore, keptBytes), last(b.lines[split:], linesAfter, keptBytes/4)
	var text strings.Builder
	write := func(lines []written) {
		var previous time.Time
		for _, line := range lines {
			plain := klogHeader.ReplaceAllString(line.text, "$1 ")
			if !line.at.IsZero() && (plain != line.text || !line.at.Equal(previous)) {
				fmt.Fprintf(&text, "[%s] ", line.at.Sub(origin).Truncate(time.Millisecond))
			}
			text.WriteString(plain + "\n")
			previous = line.at
		}
	}
	write(before)
	if leftOut := len(b.lines) - split - len(after); leftOut > 0 {
		fmt.Fprintf(&text, "[%s] (%d lines left out)\n", b.lines[split].at.Sub(origin).Truncate(time.Millisecond), leftOut)
	}
	write(after)
	return strings.TrimSpace(text.String())
}

// Line is one of a log's.
type Line struct {
	// At counts from the first step, if Timed. The log of a driver's check, or of an earlier release, is not.
	At    time.Duration
	Timed bool
	Text  string
}

// Lines reads what Text gave.
func Lines(log string) []Line {
	var lines []Line
	var line Line
	for text := range strings.Lines(log) {
		line.Text = strings.TrimRight(text, "\r\n")
		if found := stamp.FindStringSubmatch(line.Text); found != nil {
			if at, err := time.ParseDuration(found[1]); err == nil {
				line = Line{at, true, line.Text[len(found[0]):]}
			}
		}
		lines = append(lines, line)
	}
	return lines
}
