package standalone

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/machinesim/machinesim/internal/simulator/wireserver"
)

const (
	queuedLines = 1000
	flushTime   = time.Second
)

// requestLog never makes a request wait for its reader. It drops lines instead, and says how many.
type requestLog struct {
	lines         chan string
	dropped       atomic.Int64
	closing, done chan struct{}
}

func startLog(out io.Writer) *requestLog {
	l := &requestLog{lines: make(chan string, queuedLines), closing: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(l.done)
		for {
			select {
			case line := <-l.lines:
				l.write(out, line)
			case <-l.closing:
				for len(l.lines) > 0 {
					l.write(out, <-l.lines)
				}
				return
			}
		}
	}()
	return l
}

func (l *requestLog) write(out io.Writer, line string) {
	_, _ = fmt.Fprintln(out, line)
	if len(l.lines) > 0 {
		return
	}
	if dropped := l.dropped.Swap(0); dropped > 0 {
		_, _ = fmt.Fprintf(out, "%d requests are not shown, because this log was not being read\n", dropped)
	}
}

func (l *requestLog) add(exchange wireserver.Exchange) {
	select {
	case l.lines <- exchange.String():
	default:
		l.dropped.Add(1)
	}
}

// flush gives a reader a moment to take the last lines.
func (l *requestLog) flush() {
	close(l.closing)
	select {
	case <-l.done:
	case <-time.After(flushTime):
	}
}
