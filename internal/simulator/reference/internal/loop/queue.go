package loop

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
)

// promptConflicts is how many conflicts in a row are retried without a pause.
const promptConflicts = 3

// Pass does what is due for one name, and says when to come back. The zero time means: when something changes.
type Pass func(ctx context.Context, name string) (again time.Time, err error)

// Lane is a share of workers.
type Lane int

// QueueConfig describes a queue.
type QueueConfig struct {
	Pass Pass
	// Workers limits the passes under way in each lane, and Lane sorts names into lanes (nil: there is one).
	Workers int
	Lane    func(name string) Lane
	// Retry is the pause after a failed pass. No event cuts it short.
	Retry time.Duration
}

// Queue runs passes in the order in which they were asked for, and never two for one name.
type Queue struct {
	QueueConfig
	loop  *Loop
	ctx   context.Context
	items map[string]*item
	lanes map[Lane]*lane
	// early holds the names added before Start.
	early []string
}

type lane struct {
	waiting []string
	running int
}

type item struct {
	queued, running, again, held bool
	awaitsIdle                   bool
	conflicts                    int
	timer                        *Timer
}

// NewQueue returns a queue that collects names until it is started.
func NewQueue(loop *Loop, config QueueConfig) *Queue {
	return &Queue{QueueConfig: config, loop: loop, items: map[string]*item{}, lanes: map[Lane]*lane{}}
}

// Start lets passes run, with ctx.
func (q *Queue) Start(ctx context.Context) {
	q.ctx = ctx
	for _, name := range q.early {
		q.Add(name)
	}
	q.early = nil
}

func (q *Queue) item(name string) *item {
	if q.items[name] == nil {
		q.items[name] = &item{}
	}
	return q.items[name]
}

// Add asks for a pass.
func (q *Queue) Add(name string) {
	if q.ctx == nil {
		q.early = append(q.early, name)
		return
	}
	switch it := q.item(name); {
	case it.running:
		it.again = true
	case !it.queued && !it.held:
		it.queued = true
		l := q.laneOf(name)
		l.waiting = append(l.waiting, name)
		q.dispatch(l)
	}
}

// AddAt asks for a pass at the given time, unless one comes sooner.
func (q *Queue) AddAt(name string, at time.Time) {
	it := q.item(name)
	if it.held || (it.timer.pending() && !it.timer.at.After(at)) {
		return
	}
	it.timer.Stop()
	it.timer = q.loop.At(at, func() { q.Add(name) })
}

// AddWhenIdle asks for a pass once a burst of work is over, and after patience at the latest.
func (q *Queue) AddWhenIdle(name string, patience time.Duration) {
	it := q.item(name)
	q.AddAt(name, q.loop.Now().Add(patience))
	if it.awaitsIdle {
		return
	}
	it.awaitsIdle = true
	q.loop.WhenIdle(func() {
		it.awaitsIdle = false
		q.Add(name)
	})
}

func (q *Queue) laneOf(name string) *lane {
	var id Lane
	if q.Lane != nil {
		id = q.Lane(name)
	}
	if q.lanes[id] == nil {
		q.lanes[id] = &lane{}
	}
	return q.lanes[id]
}

func (q *Queue) dispatch(l *lane) {
	for len(l.waiting) > 0 && l.running < max(q.Workers, 1) {
		name := l.waiting[0]
		l.waiting = l.waiting[1:]
		l.running++
		q.loop.Go(func() {
			q.run(name)
			l.running--
			q.dispatch(l)
		})
	}
}

func (q *Queue) run(name string) {
	it := q.items[name]
	it.queued, it.running, it.again = false, true, false
	it.timer.Stop()
	again, err := q.Pass(q.ctx, name)
	it.running = false

	switch {
	case apierrors.IsConflict(err) && it.conflicts < promptConflicts:
		it.conflicts++
		q.Add(name)
		return
	case err != nil:
		klog.FromContext(q.ctx).V(2).Info("Pass failed", "name", name, "err", err)
		it.held = true
		it.timer.Stop()
		it.timer = q.loop.At(q.loop.Now().Add(q.Retry), func() {
			it.held = false
			q.Add(name)
		})
	case it.again:
		q.Add(name)
	case !again.IsZero():
		q.AddAt(name, again)
	case !it.timer.pending() && !it.awaitsIdle:
		delete(q.items, name)
	}
	it.conflicts = 0
}
