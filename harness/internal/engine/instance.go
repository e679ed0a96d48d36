package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/machinesim/machinesim/harness/internal/gateway"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/fault"
)

// restartDelay is the kubelet's first back-off for a container that exited.
const restartDelay = 10 * time.Second

// instance is one life of the subject.
type instance struct {
	life context.Context
	kill context.CancelFunc
	// restarts counts the instances before it.
	restarts int
}

func (w *world) startSubject() {
	life, kill := context.WithCancel(context.Background())
	started := &instance{life: life, kill: kill}
	if w.instance != nil {
		started.restarts = w.instance.restarts + 1
	}
	w.instance = started
	env := subject.Environment{
		Control: w.gateway.Session(life, gateway.Control), Target: w.gateway.Session(life, gateway.Target),
		Namespace: scenario.DefaultNamespace, Settings: w.settings, Clock: w.clock,
	}
	go func() {
		env.Driver = &watchedDriver{world: w, life: life, inner: w.attachment.NewDriver()}
		if err := w.Subject.Start(life, env); err != nil && life.Err() == nil {
			w.timeline.Post(func() { w.subjectExited(started, err) })
			w.timeline.Wake()
		}
	}()
}

func (w *world) stopSubject() {
	if w.instance != nil {
		w.instance.kill()
	}
}

func (w *world) restartSubject() {
	w.stopSubject()
	w.startSubject()
}

func (w *world) subjectExited(exited *instance, cause error) {
	if exited != w.instance {
		return
	}
	exited.kill()
	if errors.As(cause, &subject.HarnessError{}) {
		w.breakDown(cause)
		return
	}
	if !slices.ContainsFunc(w.injections, injection.cutOffAPI) {
		w.recorder.add(reports.Entry{Actor: reports.ActorSubject, Crash: &reports.Crash{Message: "it exited: " + cause.Error()}})
		w.enter(reports.StageEnd)
		return
	}
	if exited.restarts >= scenario.MaxRestarts {
		w.giveUp(fmt.Errorf("the subject was restarted %d times, the most that a scenario may have, and exited again: %w", exited.restarts, cause))
		return
	}
	w.timeline.After(restartDelay, func() {
		if exited == w.instance {
			w.startSubject()
		}
	})
}

func (i injection) cutOffAPI() bool {
	return slices.Contains([]fault.Kind{fault.APIDown, fault.APIError, fault.APISlow, fault.APILostReply}, i.Kind) && i.Strikes() > 0
}
