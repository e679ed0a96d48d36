package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/machinesim/machinesim/reports"
)

// task is a step, or a piece of the engine's own set-up or clean-up.
type task struct {
	// step is nil for the engine's own tasks.
	step *reports.Step
	// prompt lets it follow the task before without the world coming to rest, so that a fault or trigger
	// is in place before the subject reacts to that task.
	prompt bool
	// start does the work, and returns what to wait for, if anything.
	start func() (*wait, error)
}

// wait holds a script back.
type wait struct {
	// over is asked whenever the world is at rest.
	over func() (bool, error)
	// deadline, if set, is when over must be asked even if nothing happened.
	deadline time.Time
	// ticking says that over depends on the time as well.
	ticking bool
	// lastSeen is what an expectation saw instead, when it last looked.
	lastSeen string
}

// script is a list of tasks under way. The steps are one, and each trigger that fires starts another.
type script struct {
	tasks   []task
	current task
	waiting *wait
	then    func()
}

// chore is something to do once a condition holds, without holding any script back.
type chore struct {
	due func() bool
	do  func() error
}

func (w *world) waitUntil(holds func() bool) *wait {
	return &wait{over: func() (bool, error) { return holds(), nil }}
}

// waitAtMost waits until the condition holds or the time is up, whichever is first.
func (w *world) waitAtMost(limit time.Duration, holds func() bool) *wait {
	deadline := w.timeline.Now().Add(limit)
	waiting := w.waitUntil(func() bool { return holds() || !w.timeline.Now().Before(deadline) })
	waiting.deadline = deadline
	return waiting
}

func (w *world) startScript(tasks []task, then func()) *script {
	s := &script{tasks: tasks, then: then}
	w.scripts = append(w.scripts, s)
	return s
}

// judgeWaits gives every waiting script its look at the world at rest, before anything changes it.
func (w *world) judgeWaits() {
	for _, s := range w.scripts {
		if s.waiting == nil || w.Over() {
			continue
		}
		over, err := s.waiting.over()
		if err != nil {
			w.taskFailed(s.current, err)
		}
		if over {
			s.waiting = nil
		}
	}
}

// advanceScript moves on the first script that is not waiting, and says whether there was one.
func (w *world) advanceScript() bool {
	free := slices.IndexFunc(w.scripts, func(s *script) bool { return s.waiting == nil })
	if free >= 0 {
		w.advance(w.scripts[free])
	}
	return free >= 0
}

// advance starts the next task, and those that promptly follow it.
func (w *world) advance(s *script) {
	for first := true; s.waiting == nil && !w.Over(); first = false {
		if len(s.tasks) == 0 {
			w.scripts = slices.DeleteFunc(w.scripts, func(other *script) bool { return other == s })
			s.then()
			return
		}
		if !first && !s.tasks[0].prompt {
			return
		}
		s.current, s.tasks = s.tasks[0], s.tasks[1:]
		if s.current.step != nil {
			w.recorder.add(reports.Entry{Actor: reports.ActorScenario, Step: s.current.step})
		}
		var err error
		if s.waiting, err = s.current.start(); err != nil {
			w.taskFailed(s.current, err)
		}
	}
}

func (w *world) taskFailed(failed task, cause error) {
	if failed.step == nil {
		w.giveUp(fmt.Errorf("%s: %s: %w", w.Scenario.File, w.stage, cause))
		return
	}
	w.giveUp(fmt.Errorf("%s:%d: %s: %w", w.Scenario.File, failed.step.Line, failed.step.Text, cause))
}

func (s *script) nextLook(now time.Time) (time.Time, bool) {
	if s.waiting == nil {
		return now, true
	}
	if tick := now.Add(time.Second); s.waiting.ticking && tick.Before(s.waiting.deadline) {
		return tick, true
	}
	return s.waiting.deadline, !s.waiting.deadline.IsZero()
}

func (w *world) doChore() bool {
	due := slices.IndexFunc(w.chores, func(c chore) bool { return c.due() })
	if due < 0 {
		return false
	}
	do := w.chores[due].do
	w.chores = slices.Delete(w.chores, due, due+1)
	if err := do(); err != nil {
		w.taskFailed(task{}, err)
	}
	return true
}
