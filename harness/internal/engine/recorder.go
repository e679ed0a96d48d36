package engine

import (
	"sync"
	"time"

	"github.com/machinesim/machinesim/reports"
)

// recorder keeps the record. It is safe for any goroutine.
type recorder struct {
	now     func() time.Time
	observe func(reports.Entry)

	mu     sync.Mutex
	record reports.Record
	closed bool
}

// NewRecord is a job's record before anything has happened.
func NewRecord(job Job) reports.Record {
	return reports.Record{
		Version: reports.FormatVersion, Scenario: job.Scenario.Name, Seed: job.Seed,
		Features: job.Subject.Features, Writes: job.Subject.Writes, Settings: job.Scenario.Settings.Resolved(),
	}
}

func newRecorder(job Job, now func() time.Time) *recorder {
	if job.Began != nil {
		job.Began(now)
	}
	return &recorder{now: now, observe: job.Observe, record: NewRecord(job)}
}

func (r *recorder) add(entry reports.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.closed = entry.Stage == reports.StageEnd
	entry.Time = r.now()
	r.record.Entries = append(r.record.Entries, entry)
	if r.observe != nil {
		r.observe(entry)
	}
}

func (r *recorder) entries() []reports.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.record.Entries
}

// snapshot is the record so far.
func (r *recorder) snapshot() *reports.Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return new(r.record)
}

func (r *recorder) close() *reports.Record {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	return r.snapshot()
}

// Record adds an entry, from any goroutine. The state takes it in when the loop next looks.
func (r *run) Record(entry reports.Entry) { r.recorder.add(entry) }

func (r *run) recordOnLoop(entry reports.Entry) {
	r.recorder.add(entry)
	r.catchUp()
}

func (r *run) catchUp() { r.judge.CatchUp(r.recorder.entries()) }
