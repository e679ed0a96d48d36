package worker

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// A worker tells the scenario's time in its standard error, since only there is its order with the subject's lines sure.
// clockMark is followed by the time, or by endOfLog, and a line break.
const (
	clockMark = "\x1emachinesim-clock "
	endOfLog  = "end"
)

// timedLog is the worker's side: it marks each write with the time, if that has moved.
type timedLog struct {
	out io.Writer

	mu   sync.Mutex
	now  func() time.Time
	told time.Time
}

func (l *timedLog) follow(now func() time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.now = now
}

func (l *timedLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A subject in a bubble may wake between two turns of the loop. Only there has the time no monotonic reading to strip.
	if now := time.Now(); now == now.Round(0) { //nolint:staticcheck // Equal would not see the difference.
		l.tell(now)
	} else if l.now != nil {
		l.tell(l.now())
	}
	return l.out.Write(text)
}

// advance keeps the time close for a subject that writes to standard error itself.
func (l *timedLog) advance(to time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tell(to)
}

func (l *timedLog) tell(now time.Time) {
	if now.After(l.told) {
		l.told = now
		_, _ = fmt.Fprint(l.out, clockMark+now.Format(time.RFC3339Nano)+"\n")
	}
}

func (l *timedLog) end() { _, _ = fmt.Fprint(l.out, clockMark+endOfLog+"\n") }
