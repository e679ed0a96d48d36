// Package loop runs many tasks, one at a time. A task gives way only while it waits for a reply or for time to
// pass, so tasks share state without locks, and the same replies in the same order lead to the same requests.
// Of the project it imports only callorder.
package loop

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"github.com/machinesim/machinesim/internal/callorder"
)

// Clock is where the loop reads the time and waits.
type Clock interface {
	Now() time.Time
	AfterFunc(time.Duration, func()) clock.Timer
}

// Loop is the scheduler. Only Post may be called from outside its tasks and callbacks once it runs.
type Loop struct {
	clock Clock

	mu    sync.Mutex
	inbox []func()
	wake  chan struct{}

	ready    []func()
	whenIdle []func()
	awaited  int
	calls    int
	timers   timers
	current  *task
	tasks    map[*task]struct{}
}

type task struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
}

// stopped unwinds a task that was waiting when the loop ended.
type stopped struct{}

// New returns a loop that is not yet running.
func New(clock Clock) *Loop {
	return &Loop{clock: clock, wake: make(chan struct{}, 1), tasks: map[*task]struct{}{}}
}

// Now reads the clock.
func (l *Loop) Now() time.Time { return l.clock.Now() }

// Run works until ctx ends. Tasks that are waiting then never go on.
func (l *Loop) Run(ctx context.Context) {
	defer l.shutDown()
	for ctx.Err() == nil {
		switch {
		case len(l.ready) > 0:
			next := l.ready[0]
			l.ready = l.ready[1:]
			next()
		case l.fireTimer():
		case l.awaited == 0 && len(l.whenIdle) > 0:
			l.ready, l.whenIdle = l.whenIdle, nil
		case l.receive():
		default:
			l.setAlarm()
			select {
			case <-l.wake:
			case <-ctx.Done():
			}
		}
	}
}

func (l *Loop) shutDown() {
	l.clearAlarm()
	for t := range l.tasks {
		t.stop()
	}
}

func (l *Loop) receive() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.inbox) == 0 {
		return false
	}
	l.ready = append(l.ready, l.inbox[0])
	l.inbox = l.inbox[1:]
	return true
}

// Post hands f to the loop from any goroutine.
func (l *Loop) Post(f func()) {
	l.mu.Lock()
	l.inbox = append(l.inbox, f)
	l.mu.Unlock()
	l.rouse()
}

func (l *Loop) rouse() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// WhenIdle calls f as soon as no task is waiting for a reply.
func (l *Loop) WhenIdle(f func()) { l.whenIdle = append(l.whenIdle, f) }

// Go starts a task after those that are ready now. Unlike a callback, a task may wait.
func (l *Loop) Go(work func()) {
	l.ready = append(l.ready, func() {
		t := &task{}
		t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
			defer keepStack()
			t.yield = yield
			work()
		})
		l.tasks[t] = struct{}{}
		l.step(t)
	})
}

// keepStack puts a task's stack into its panic, which would otherwise show only the loop's.
func keepStack() {
	if r := recover(); r != nil && r != (stopped{}) {
		panic(fmt.Sprintf("%v\n\n%s", r, debug.Stack()))
	}
}

func (l *Loop) step(t *task) {
	l.current = t
	if _, waiting := t.resume(); !waiting {
		delete(l.tasks, t)
	}
	l.current = nil
}

// Suspend parks the calling task until a callback calls resume.
func (l *Loop) Suspend(arrange func(resume func())) {
	t := l.current
	arrange(func() { l.ready = append(l.ready, func() { l.step(t) }) })
	if !t.yield(struct{}{}) {
		panic(stopped{})
	}
}

// Await runs call on a goroutine of its own while other tasks go on. The call must touch no shared state.
// Calls are numbered, since goroutines that start in one order may run in another.
func (l *Loop) Await(ctx context.Context, call func(context.Context)) {
	l.calls++
	ctx = callorder.With(ctx, l.calls)
	l.awaited++
	l.Suspend(func(resume func()) {
		go func() {
			call(ctx)
			l.Post(resume)
		}()
	})
	l.awaited--
}

// Sleep parks the calling task for d.
func (l *Loop) Sleep(d time.Duration) {
	l.Suspend(func(resume func()) { l.At(l.Now().Add(d), resume) })
}
