package standins

import (
	"cmp"
	"container/heap"
	"maps"
	"time"
)

// A task is a job to do for one object.
type task struct {
	job job
	key string
}

// agenda hands out tasks in an order that depends only on which are due, never on the order in which they were
// added. So callers may range over maps.
type agenda struct {
	now    func() time.Time
	due    queue
	timers queue
	// waits say since when each task has been waiting for each of its causes.
	waits map[task]map[string]time.Time

	current task
	asked   set
	// longestServed is the longest wait that the current task has found to be over.
	longestServed time.Duration
}

func newAgenda(now func() time.Time) *agenda {
	return &agenda{
		now: now, due: queue{position: map[task]int{}}, timers: queue{position: map[task]int{}},
		waits: map[task]map[string]time.Time{}, asked: set{},
	}
}

func (a *agenda) add(j job, key string) { a.due.put(entry{task: task{j, key}}) }

func (a *agenda) addAll(j job, keys set) {
	for key := range keys {
		a.add(j, key)
	}
}

func (a *agenda) addAt(t task, at time.Time) { a.timers.put(entry{t, at}) }

// begin takes the first task that is due and cancels its timer: the task sets it again if it still waits.
func (a *agenda) begin() (task, bool) {
	for now := a.now(); a.timers.Len() > 0 && !a.timers.entries[0].at.After(now); {
		a.due.put(entry{task: heap.Pop(&a.timers).(entry).task})
	}
	if a.due.Len() == 0 {
		return task{}, false
	}
	a.current = heap.Pop(&a.due).(entry).task
	if i, ok := a.timers.position[a.current]; ok {
		heap.Remove(&a.timers, i)
	}
	clear(a.asked)
	a.longestServed = 0
	return a.current, true
}

// reached says whether a moment has come. If not, the current task is woken then.
func (a *agenda) reached(moment time.Time) bool {
	if moment.After(a.now()) {
		a.addAt(a.current, moment)
		return false
	}
	return true
}

// waited says whether the current task has been asking about this cause for so long, without a break.
func (a *agenda) waited(cause string, span time.Duration) bool {
	if a.waits[a.current] == nil {
		a.waits[a.current] = map[string]time.Time{}
	}
	waits := a.waits[a.current]
	if _, ok := waits[cause]; !ok {
		waits[cause] = a.now()
	}
	a.asked[cause] = struct{}{}
	over := a.reached(waits[cause].Add(span))
	if over {
		a.longestServed = max(a.longestServed, span)
	}
	return over
}

// rest ends a pass in which the current task found nothing to write, and so looked at everything. Causes that
// it did not ask about are over.
func (a *agenda) rest() {
	maps.DeleteFunc(a.waits[a.current], func(cause string, _ time.Time) bool { return !a.asked.has(cause) })
	if len(a.waits[a.current]) == 0 {
		delete(a.waits, a.current)
	}
}

func (a *agenda) next() (time.Time, bool) {
	switch {
	case a.due.Len() > 0:
		return a.now(), true
	case a.timers.Len() > 0:
		return a.timers.entries[0].at, true
	}
	return time.Time{}, false
}

type entry struct {
	task
	at time.Time
}

// queue is a heap that holds each task once, with its earliest time.
type queue struct {
	entries  []entry
	position map[task]int
}

func (q *queue) put(e entry) {
	if i, ok := q.position[e.task]; !ok {
		heap.Push(q, e)
	} else if e.at.Before(q.entries[i].at) {
		q.entries[i] = e
		heap.Fix(q, i)
	}
}

func (q *queue) Len() int { return len(q.entries) }

func (q *queue) Less(i, j int) bool {
	a, b := q.entries[i], q.entries[j]
	return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.job, b.job), cmp.Compare(a.key, b.key)) < 0
}

func (q *queue) Swap(i, j int) {
	q.entries[i], q.entries[j] = q.entries[j], q.entries[i]
	q.position[q.entries[i].task], q.position[q.entries[j].task] = i, j
}

func (q *queue) Push(e any) {
	q.position[e.(entry).task] = len(q.entries)
	q.entries = append(q.entries, e.(entry))
}

func (q *queue) Pop() any {
	last := q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]
	delete(q.position, last.task)
	return last
}
