// Package script plays lists of tasks that may wait, and triggers that start further lists. It knows nothing of
// Kubernetes or of what a task does, and belongs to the timeline's loop. It may import scenario and reports.
package script

import (
	"slices"
	"time"

	"github.com/machinesim/machinesim/reports"
)

// Task is a step, or a piece of the set-up or the clean-up.
type Task struct {
	// Step is nil unless the scenario wrote it.
	Step *reports.Step
	// Prompt lets it follow the task before without the world coming to rest, so that a fault or trigger
	// is in place before the subject reacts to that task.
	Prompt bool
	// Start does the work, and returns what to wait for, if anything.
	Start func() (*Wait, error)
}

// Wait holds a list of tasks back.
type Wait struct {
	// Over is asked whenever the world is at rest.
	Over func() (bool, error)
	// Deadline, if set, is when Over must be asked even if nothing happened.
	Deadline time.Time
	// Ticking says that Over depends on the time as well.
	Ticking bool
	// LastSeen is what it found instead, when it last looked.
	LastSeen string
}

// Run is what a Player tells of its tasks.
type Run interface {
	Now() time.Time
	Began(*reports.Step)
	// Failed has a nil step for a task that the scenario did not write. It ends the run.
	Failed(*reports.Step, error)
	Over() bool
}

// Player plays the steps, and beside them those of each trigger that has fired.
type Player struct {
	run      Run
	lists    []*list
	deferred []deferred
	triggers []*Trigger
}

type list struct {
	tasks   []Task
	current Task
	waiting *Wait
	then    func()
}

// deferred is something to do once a condition holds, without holding any list back.
type deferred struct {
	due func() bool
	do  func() error
}

// NewPlayer has nothing to play yet.
func NewPlayer(run Run) *Player { return &Player{run: run} }

// Play starts on the tasks when the world is next at rest, and calls then after the last.
func (p *Player) Play(tasks []Task, then func()) {
	p.lists = append(p.lists, &list{tasks: tasks, then: then})
}

// Defer does something at the first rest at which it is due.
func (p *Player) Defer(due func() bool, do func() error) {
	p.deferred = append(p.deferred, deferred{due, do})
}

// Alone is a task that waits for every other list to end.
func (p *Player) Alone() Task {
	return Task{Start: func() (*Wait, error) {
		return &Wait{Over: func() (bool, error) { return len(p.lists) == 1, nil }}, nil
	}}
}

// AtMost waits until the condition holds or the time is up, whichever is first. The deadline may be moved.
func (p *Player) AtMost(limit time.Duration, holds func() bool) *Wait {
	w := &Wait{Deadline: p.run.Now().Add(limit)}
	w.Over = func() (bool, error) { return holds() || !p.run.Now().Before(w.Deadline), nil }
	return w
}

// Act is called with the world at rest, and says whether it did anything. Every waiting list gets its look before
// anything changes the world.
func (p *Player) Act() bool {
	for _, l := range p.lists {
		if l.waiting == nil || p.run.Over() {
			continue
		}
		over, err := l.waiting.Over()
		if err != nil {
			p.run.Failed(l.current.Step, err)
		}
		if over {
			l.waiting = nil
		}
	}
	if p.run.Over() || p.doDeferred() {
		return true
	}
	free := slices.IndexFunc(p.lists, func(l *list) bool { return l.waiting == nil })
	if free >= 0 {
		p.advance(p.lists[free])
	}
	return free >= 0
}

// advance starts the next task, and those that promptly follow it.
func (p *Player) advance(l *list) {
	for first := true; l.waiting == nil && !p.run.Over(); first = false {
		if len(l.tasks) == 0 {
			p.lists = slices.DeleteFunc(p.lists, func(other *list) bool { return other == l })
			l.then()
			return
		}
		if !first && !l.tasks[0].Prompt {
			return
		}
		l.current, l.tasks = l.tasks[0], l.tasks[1:]
		if l.current.Step != nil {
			p.run.Began(l.current.Step)
		}
		var err error
		if l.waiting, err = l.current.Start(); err != nil {
			p.run.Failed(l.current.Step, err)
		}
	}
}

func (p *Player) doDeferred() bool {
	due := slices.IndexFunc(p.deferred, func(d deferred) bool { return d.due() })
	if due < 0 {
		return false
	}
	do := p.deferred[due].do
	p.deferred = slices.Delete(p.deferred, due, due+1)
	if err := do(); err != nil {
		p.run.Failed(nil, err)
	}
	return true
}

// NextLook is when Act must be called at the latest, if that is before the limit.
func (p *Player) NextLook(limit time.Time) time.Time {
	now := p.run.Now()
	for _, l := range p.lists {
		if l.waiting == nil {
			return now
		}
		at := l.waiting.Deadline
		if tick := now.Add(time.Second); l.waiting.Ticking && tick.Before(at) {
			at = tick
		}
		if !at.IsZero() && at.Before(limit) {
			limit = at
		}
	}
	return limit
}

// LastSeen is what the first list that waits found instead, if it says.
func (p *Player) LastSeen() string {
	for _, l := range p.lists {
		if l.waiting != nil && l.waiting.LastSeen != "" {
			return l.waiting.LastSeen
		}
	}
	return ""
}
