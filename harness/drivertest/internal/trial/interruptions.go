package trial

import (
	"context"
	"fmt"
	"sync"

	"github.com/machinesim/machinesim/internal/simulator/wireserver"
	"github.com/machinesim/machinesim/reports"
)

// Aftermath is what the cloud does after the request that an interruption strikes.
type Aftermath int

// The aftermaths.
const (
	Recover Aftermath = iota
	// RefuseRetries fails each repeat of that request, so that an SDK's retries do not hide the failure.
	RefuseRetries
	RefuseAll
)

// Interruption fails one request with the cloud's internal error.
type Interruption struct {
	// Request counts from 1. Of a run of identical requests, as in polling, only the first two count.
	Request    int
	WritesOnly bool
	// LoseReply has the request take effect, and then breaks the connection.
	LoseReply bool
	Then      Aftermath
}

// interrupter is shared between the trial and the cloud's server.
type interrupter struct {
	mu   sync.Mutex
	plan *Interruption
	// expected says that a plan was for the very first request, and so should have struck.
	expected bool
	counted  int
	previous string
	repeats  int
	// victim identifies the struck request, and struck describes it.
	victim, struck string
	// shaped names what was done to the request being served.
	shaped string
	hold   hold
}

func newInterrupter() *interrupter { return &interrupter{hold: newHold()} }

// Interrupt applies from the next request on, until end is called. That says whether it struck.
func (t *Trial) Interrupt(plan Interruption) (end func() bool) {
	i := t.world.interrupter
	i.mu.Lock()
	defer i.mu.Unlock()
	i.plan, i.expected = &plan, plan.Request == 1
	return func() bool {
		i.mu.Lock()
		defer i.mu.Unlock()
		i.plan = nil
		return i.struck != ""
	}
}

// Outage fails every request from now on.
func (t *Trial) Outage() { t.Interrupt(Interruption{Request: 1, Then: RefuseAll}) }

// EndSeries says that the call has no request of this number.
func (t *Trial) EndSeries() { panic(stop{Verdict: reports.Pass, EndOfSeries: true}) }

func (i *interrupter) intercept(ctx context.Context, request wireserver.Exchange) wireserver.Interference {
	i.mu.Lock()
	interference := i.decide(request)
	i.shaped = map[wireserver.Interference]string{wireserver.Fail: "outage", wireserver.LoseReply: "lost reply", wireserver.Hang: "held"}[interference]
	wait := i.hold.arrive(interference == wireserver.Hang)
	i.mu.Unlock()
	if wait {
		i.outwait(ctx)
	}
	if interference == wireserver.Hang {
		return wireserver.Fail
	}
	return interference
}

func (i *interrupter) decide(request wireserver.Exchange) wireserver.Interference {
	if i.plan == nil {
		return wireserver.Proceed
	}
	identity := request.Method + request.URL + request.RequestBody
	if i.struck != "" {
		if i.plan.Then == RefuseAll || i.plan.Then == RefuseRetries && identity == i.victim {
			return wireserver.Fail
		}
		return wireserver.Proceed
	}
	if i.repeats++; identity != i.previous {
		i.previous, i.repeats = identity, 0
	}
	if i.repeats >= 2 || i.plan.WritesOnly && (!request.Write() || request.Resource == "") {
		return wireserver.Proceed
	}
	if i.counted++; i.counted < i.plan.Request {
		return wireserver.Proceed
	}
	i.victim, i.struck = identity, fmt.Sprintf("request %d, %s", i.counted, request.Action)
	if i.plan.WritesOnly {
		i.struck = fmt.Sprintf("write %d, %s", i.counted, request.Action)
	}
	switch {
	case i.hold.cancel != nil:
		return wireserver.Hang
	case i.plan.LoseReply:
		return wireserver.LoseReply
	}
	return wireserver.Fail
}

func (i *interrupter) struckRequest() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.struck
}

func (i *interrupter) missed() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.expected && i.struck == ""
}

func (i *interrupter) lastShaped() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.shaped
}
