package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/restmapper"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/gateway"
	"github.com/machinesim/machinesim/harness/internal/timeline"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/cluster"
	"github.com/machinesim/machinesim/simulator/fault"
)

// world is one run. Its recorder, roster, faults and cloud are safe for any goroutine; all else belongs
// to the timeline's loop.
type world struct {
	Job
	settings   reports.Settings
	clock      timeline.Clock
	upstream   *gateway.Upstream
	beats      atomic.Int64
	overBudget atomic.Bool
	recorder   *recorder
	roster     *roster
	faults     *fault.Board
	cloud      *cloud.Cloud
	attachment Attachment

	timeline *timeline.Timeline
	gateway  *gateway.Gateway
	standIns *cluster.StandIns
	client   dynamic.Interface
	kinds    meta.ResettableRESTMapper

	instance    *instance
	callsInside atomic.Int64
	stage       reports.Stage
	scripts     []*script
	triggers    []*trigger
	injections  []injection
	chores      []chore
	marks       map[string]int
	classes     map[string]classFacts
	classified  map[[2]string]classify.Result
	workloads   map[string][]gateway.Key
	ownNodes    []gateway.Key
	states      map[gateway.Key]reports.Entry
	guard       guard
	times       stopwatch

	// failure is an expectation that did not hold, inconclusive a reason why the steps prove nothing, and
	// broken a reason why nothing in the run can be trusted.
	failure      *reports.Failure
	inconclusive error
	broken       error
	// completed says that the clean-up ran to its end.
	completed bool
}

// newWorld makes the parts that live outside the bubble.
func newWorld(job Job, clock timeline.Clock, upstream *gateway.Upstream) (*world, error) {
	w := &world{
		Job: job, settings: job.Scenario.Settings.Resolved(), clock: clock, upstream: upstream, roster: newRoster(),
		marks: map[string]int{}, classes: map[string]classFacts{}, classified: map[[2]string]classify.Result{},
		workloads: map[string][]gateway.Key{}, states: map[gateway.Key]reports.Entry{},
	}
	w.recorder = newRecorder(job, clock.Told)
	w.faults = fault.NewBoard(fault.BoardConfig{Now: clock.Told, Identify: w.roster.identify, Observe: w.faultChanged})
	w.cloud = cloud.New(cloud.Config{Now: clock.Told, Faults: w.faults, Observe: w.cloudChanged, NodeNames: w.roster.nodeNames})
	backend := job.Backend
	if backend == nil {
		backend = simulatedBackend
	}
	var err error
	w.attachment, err = backend(w.cloud)
	return w, err
}

// run takes the loop's world and what to do before it starts, both of which the real clock adds to.
func (w *world) run(loop timeline.World, prepare func() error) {
	defer w.recoverFault()
	defer w.stopSubject()
	w.timeline = timeline.New(w.clock, w.Seed, &w.beats)
	w.gateway = gateway.New(gateway.Config{Upstream: w.upstream, Timeline: w.timeline, Faults: w.faults, Seed: w.Seed, Observer: w})
	if err := prepare(); err != nil {
		w.breakDown(err)
		return
	}
	w.enter(reports.StageGiven)
	w.watchCalls()
	w.startSubject()
	w.startScript(w.givenTasks(), w.beginSteps)
	w.timeline.Run(loop)
}

func (w *world) connect() error {
	typed, err := kubernetes.NewForConfig(w.gateway.Direct(reports.ActorCluster))
	if err != nil {
		return err
	}
	w.standIns = cluster.New(cluster.Config{
		Client: typed, Cloud: w.cloud, Faults: w.faults, Now: w.clock.Told, Seed: w.Seed,
		RealControllers: w.Venue.HasControllers(), Shared: w.Venue.Shared(),
	})
	w.kinds = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(typed.Discovery()))
	w.client, err = dynamic.NewForConfig(w.gateway.Direct(reports.ActorScenario))
	return err
}

func (w *world) enter(stage reports.Stage) {
	if w.stage == reports.StageEnd {
		return
	}
	if w.stage == reports.StageSteps {
		w.times.stop(w)
	}
	w.stage = stage
	w.recorder.add(reports.Entry{Actor: reports.ActorScenario, Stage: stage})
	if stage == reports.StageSteps {
		w.times.start(w)
	}
}

func (w *world) beginSteps() {
	w.enter(reports.StageSteps)
	w.marks[""] = w.recorder.callCount()
	// A trigger's steps may hold expectations, so the last step is over only when they are.
	triggersDone := task{start: func() (*wait, error) { return w.waitUntil(func() bool { return len(w.scripts) == 1 }), nil }}
	w.startScript(append(w.stepTasks(w.Scenario.Steps, 0), triggersDone), w.beginCleanup)
}

// Work implements timeline.World.
func (w *world) Work() bool {
	if w.endIfOverBudget() {
		return true
	}
	if expiry, ok := w.faults.NextExpiry(); ok && !expiry.After(w.timeline.Now()) {
		w.faults.Expire()
		w.faultsChanged()
		return true
	}
	worked, err := w.standIns.Step(context.Background())
	if err != nil {
		w.breakDown(fmt.Errorf("a stand-in failed: %w", err))
	}
	return worked
}

// Rest implements timeline.World.
func (w *world) Rest() time.Time {
	now := w.timeline.Now()
	w.judgeWaits()
	if w.Over() || w.doChore() || w.advanceScript() || w.endIfHopeless() {
		return now
	}
	next := now.Add(time.Hour)
	soonest := func(at time.Time, ok bool) {
		if ok && at.Before(next) {
			next = at
		}
	}
	soonest(w.faults.NextExpiry())
	soonest(w.standIns.NextWake())
	for _, s := range w.scripts {
		soonest(s.nextLook(now))
	}
	// A driver may be talking to a server outside the bubble, which cannot wake the loop or read its clock.
	soonest(now.Add(500*time.Millisecond), w.callsInside.Load() > 0)
	return next
}

// Over implements timeline.World.
func (w *world) Over() bool { return w.stage == reports.StageEnd }

func (w *world) faultsChanged() {
	w.cloud.FaultsChanged()
	w.standIns.FaultsChanged()
	w.gateway.FaultsChanged()
}

// Broken implements gateway.Observer.
func (w *world) Broken(cause error) { w.breakDown(fmt.Errorf("the API server failed: %w", cause)) }

func (w *world) breakDown(cause error) {
	if w.broken == nil {
		w.broken = cause
	}
	w.enter(reports.StageEnd)
}

func (w *world) giveUp(cause error) {
	w.inconclusive = errors.Join(w.inconclusive, cause)
	w.enter(reports.StageEnd)
}

// stopwatch times the steps.
type stopwatch struct {
	virtualStart, wallStart time.Time
	apiStart                time.Duration
	virtual, wall, api      time.Duration
}

func (s *stopwatch) start(w *world) {
	s.virtualStart = w.timeline.Now()
	s.wallStart, s.apiStart = w.upstream.Stopwatch()
}

func (s *stopwatch) stop(w *world) {
	now, spent := w.upstream.Stopwatch()
	s.virtual, s.wall, s.api = w.timeline.Now().Sub(s.virtualStart), now.Sub(s.wallStart), spent-s.apiStart
}
