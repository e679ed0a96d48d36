package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/machinesim/machinesim/harness/internal/gateway"
	"github.com/machinesim/machinesim/harness/internal/isolation"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/timeline"
	"github.com/machinesim/machinesim/harness/internal/venue"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/fault"
)

const (
	// The world is at rest after this long with no news. A subject on the wall clock may be another process,
	// whose work cannot be seen from here.
	compressedQuiet = time.Millisecond
	wallQuiet       = 50 * time.Millisecond
	// controllerPatience is how late a real controller may be. Pods of a deleted Node are collected up to 40s late.
	controllerPatience = time.Minute
	// wallPatience is how late a controller's timer may be on the wall clock, which waits for nobody.
	wallPatience = 2 * time.Second
)

// WhySkip says why a job cannot be run at its venue, as far as that can be told beforehand.
func WhySkip(s *scenario.Scenario, at venue.Venue, compressed bool) (reason string) {
	var least time.Duration
	for _, step := range s.Steps {
		if step.Wait != nil {
			least += *step.Wait
		} else if step.Expect != nil {
			least += step.Expect.Throughout
		}
	}
	if at.RealClock && !compressed && least >= budgetOf(at) {
		return fmt.Sprintf("it waits for %s in real time, and --wall-budget is %s", least, budgetOf(at))
	}
	scenario.Walk(s.Steps, func(step *scenario.Step) {
		if at.HasControllers() && step.Inject != nil && step.Inject.Spec().Kind == fault.BudgetLag {
			reason = "the real kube-controller-manager cannot be made to lag"
		}
	})
	return reason
}

// realRun is a world outside any bubble, where rest has to be waited for.
type realRun struct {
	*world
	// tenant is nil if there are no real controllers.
	tenant   *isolation.Tenant
	deadline time.Time
	lastRest time.Time
	// debts says until when each real controller is waited for.
	debts map[string]time.Time
	// lapse is the first way in which the cluster was not as the scenario expects, and lapsedAt the record's last
	// entry at that time.
	lapse    string
	lapsedAt int
}

func runOnRealClock(job Job, upstream *gateway.Upstream) Outcome {
	r := &realRun{deadline: time.Now().Add(budgetOf(job.Venue))}
	var clock timeline.Clock = timeline.WallClock{}
	if job.Subject.KeepsToClock {
		// A cloud SDK backs off in real time.
		clock = &timeline.CompressedClock{Busy: func() bool { return r.callsInside.Load() > 0 }}
	}
	var err error
	if job.Venue.HasControllers() {
		r.tenant, err = isolation.Connect(context.Background(), job.Server, job.Venue.Shared())
	}
	if err == nil {
		r.world, err = newWorld(job, clock, upstream)
	}
	if err != nil {
		upstream.Close()
		return Outcome{Result: errorResult(job, err.Error())}
	}
	defer r.attachment.close()

	finished := make(chan struct{})
	go func() {
		defer close(finished)
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		r.run(r, func() error { return inOrder(r.connect, func() error { return r.follow(ctx) }) })
	}()
	if stacks := awaitProgress(r.world, finished); stacks != "" {
		return r.stalled("the run made no progress", stacks)
	}
	result := r.qualify(r.result())
	// The upstream stays open: what is left of the subject may still ask for discovery.
	return Outcome{Result: result, Dirty: r.broken != nil || r.empty() != nil}
}

// qualify keeps the subject from being blamed for a cluster that fell behind, or that refused what another would take.
func (r *realRun) qualify(result reports.Result) reports.Result {
	switch failed := result.Verdict == reports.Fail; {
	case r.broken != nil:
	case r.lapse == "":
	case result.Verdict == reports.Pass:
		result.Reason = r.lapse
	case failed && result.Failed.Entry >= r.lapsedAt:
		result.Verdict, result.Reason = reports.Error, r.lapse+", which may be the cause of this: "+result.Reason
		result.Failed, result.AlsoFailed = nil, nil
	}
	return result
}

func (r *realRun) noteLapse(lapse string) {
	if r.lapse == "" {
		r.lapse, r.lapsedAt = lapse, len(r.recorder.snapshot().Entries)-1
	}
}

func (r *realRun) follow(ctx context.Context) error {
	if r.tenant == nil {
		return nil
	}
	return r.gateway.Follow(ctx, r.Server, r.tenant, func(why string) {
		if r.Venue.Shared() {
			r.noteLapse("in this cluster, the subject's " + why)
		}
	})
}

func (r *realRun) empty() error {
	if r.tenant == nil {
		return r.gateway.Empty()
	}
	return r.tenant.Sweep(context.Background())
}

// Work implements timeline.World.
func (r *realRun) Work() bool {
	if r.tenant != nil {
		if err := r.tenant.RenewLeases(context.Background(), r.standIns.Heartbeats()); err != nil {
			r.Broken(err)
			return true
		}
	}
	return r.world.Work()
}

// Rest implements timeline.World. Until the subject and the real controllers have done their part, nothing is
// judged and a compressed clock stands still.
func (r *realRun) Rest() time.Time {
	now := r.timeline.Now()
	if r.Subject.KeepsToClock {
		if r.timeline.Await(compressedQuiet) {
			return now
		}
	} else if r.timeline.Await(wallQuiet) && time.Since(r.lastRest) < time.Second {
		return now
	}
	if r.awaitsControllers() {
		r.timeline.Await(100 * time.Millisecond)
		return now
	}
	r.lastRest = time.Now()
	return r.world.Rest()
}

func (r *realRun) awaitsControllers() (awaits bool) {
	debts := map[string]time.Time{}
	for _, debt := range r.standIns.Debts() {
		// On the wall clock a controller's timer has run beside the stand-in's, so there is nothing to sit out.
		timed := debt.Wait > 0 && !r.Subject.KeepsToClock
		until, known := r.debts[debt.What]
		switch {
		case known:
		case timed:
			until = time.Now().Add(wallPatience)
		case debt.Wait > time.Until(r.deadline):
			r.cutShort(fmt.Sprintf("the real kube-controller-manager takes %s to %s, which is more than is left of the --wall-budget of %s", debt.Wait, debt.What, budgetOf(r.Venue)))
			return true
		default:
			until = time.Now().Add(debt.Wait + controllerPatience)
		}
		if !until.IsZero() && time.Now().After(until) {
			r.noteLapse(fmt.Sprintf("the cluster's controllers did not %s in time", debt.What))
			until = time.Time{}
		}
		debts[debt.What], awaits = until, awaits || !until.IsZero()
	}
	r.debts = debts
	return awaits
}
