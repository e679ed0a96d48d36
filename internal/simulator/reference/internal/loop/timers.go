package loop

import (
	"container/heap"
	"time"

	"k8s.io/utils/clock"
)

// Timer is a callback that waits for its time.
type Timer struct {
	at     time.Time
	serial int
	call   func()
	owner  *timers
	index  int
}

// timers share one alarm on the clock, because a clock fires timers of the same instant in any order.
type timers struct {
	pending []*Timer
	serial  int
	alarm   clock.Timer
}

// At calls f at the given time. Callbacks of one instant run in the order in which they were set.
func (l *Loop) At(at time.Time, f func()) *Timer {
	l.timers.serial++
	t := &Timer{at: at, serial: l.timers.serial, call: f, owner: &l.timers}
	heap.Push(&l.timers, t)
	return t
}

// Stop cancels the callback. A nil, fired or stopped timer is left alone.
func (t *Timer) Stop() {
	if t.pending() {
		heap.Remove(t.owner, t.index)
	}
}

func (t *Timer) pending() bool { return t != nil && t.index >= 0 }

func (l *Loop) fireTimer() bool {
	if l.timers.Len() == 0 || l.timers.pending[0].at.After(l.Now()) {
		return false
	}
	heap.Pop(&l.timers).(*Timer).call()
	return true
}

func (l *Loop) setAlarm() {
	l.clearAlarm()
	if l.timers.Len() > 0 {
		l.timers.alarm = l.clock.AfterFunc(l.timers.pending[0].at.Sub(l.Now()), l.rouse)
	}
}

func (l *Loop) clearAlarm() {
	if l.timers.alarm != nil {
		l.timers.alarm.Stop()
		l.timers.alarm = nil
	}
}

// Earliest returns the earlier of two times, where the zero time means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func (h *timers) Len() int { return len(h.pending) }

func (h *timers) Less(i, j int) bool {
	a, b := h.pending[i], h.pending[j]
	if a.at.Equal(b.at) {
		return a.serial < b.serial
	}
	return a.at.Before(b.at)
}

func (h *timers) Swap(i, j int) {
	h.pending[i], h.pending[j] = h.pending[j], h.pending[i]
	h.pending[i].index, h.pending[j].index = i, j
}

func (h *timers) Push(x any) {
	t := x.(*Timer)
	t.index = len(h.pending)
	h.pending = append(h.pending, t)
}

func (h *timers) Pop() any {
	last := len(h.pending) - 1
	t := h.pending[last]
	h.pending[last], h.pending = nil, h.pending[:last]
	t.index = -1
	return t
}
