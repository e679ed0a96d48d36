// Package console prints a run's lines, and on a terminal keeps a live status line below them.
// Of this module it imports only reports.
package console

import (
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/machinesim/machinesim/internal/printable"
)

const (
	eraseLine       = "\r\x1b[K"
	refreshInterval = 250 * time.Millisecond
)

// Console is safe for concurrent use.
type Console struct {
	mu         sync.Mutex
	out, notes io.Writer
	// status gives the live line, while there is one.
	status func() string
	width  func() int
}

// New makes a console that prints results to out, and notes about the run to notes. Either may be nil.
func New(out, notes io.Writer) *Console {
	c := &Console{out: out, notes: notes}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		c.width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return c
}

// Print prints whole lines.
func (c *Console) Print(lines string) { c.print(c.out, lines) }

// Write prints a note of whole lines.
func (c *Console) Write(note []byte) (int, error) {
	c.print(c.notes, printable.Lines(string(note)))
	return len(note), nil
}

func (c *Console) print(to io.Writer, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status != nil {
		_, _ = io.WriteString(c.out, eraseLine)
	}
	if to != nil && text != "" {
		_, _ = io.WriteString(to, text)
	}
	if c.status != nil {
		// A line that wrapped could not be erased.
		line := []rune(printable.Line(c.status()))
		_, _ = io.WriteString(c.out, strings.TrimSpace(string(line[:min(len(line), c.width()-1)])))
	}
}

// Live shows what status returns until stop is called. Where the output is no terminal it does nothing.
func (c *Console) Live(status func() string) (stop func()) {
	if c.width == nil {
		return func() {}
	}
	c.mu.Lock()
	c.status = status
	c.mu.Unlock()
	stopRefreshing := every(refreshInterval, func() { c.Print("") })
	return func() {
		stopRefreshing()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.status = nil
		_, _ = io.WriteString(c.out, eraseLine)
	}
}

// LiveOrEvery is Live on a terminal. Elsewhere it prints the status as a note, at this interval.
func (c *Console) LiveOrEvery(interval time.Duration, status func() string) (stop func()) {
	if c.width != nil {
		return c.Live(status)
	}
	return every(interval, func() { c.print(c.notes, printable.Line(status())+"\n") })
}

func every(interval time.Duration, do func()) (stop func()) {
	ticker, stopped := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				do()
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopped)
	}
}
