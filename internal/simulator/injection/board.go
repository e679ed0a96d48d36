package injection

import (
	"slices"
	"sync"
	"time"

	"github.com/machinesim/machinesim/simulator/fault"
)

// Change is a moment in a fault's life.
type Change string

// The changes. Fired is the first strike, and Struck each later one.
const (
	Injected Change = "injected"
	Fired    Change = "fired"
	Struck   Change = "struck"
	Ended    Change = "ended"
)

// BoardConfig connects a Board to its world. Every field is optional, and none is called under a lock.
type BoardConfig struct {
	Now func() time.Time
	// Identify lets a fault be narrowed by what a site does not know about its machine.
	Identify func(machine string) Identity
	// Observe is told of each change. The site is set for a strike.
	Observe func(*Fault, Change, Site)
}

// Board holds the injected faults in order. It has no goroutines, timers or channels, so code inside
// and outside a synctest bubble can share one.
type Board struct {
	config BoardConfig

	mu     sync.Mutex
	faults []*Fault
}

// NewBoard returns a board with no faults.
func NewBoard(config BoardConfig) *Board {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Identify == nil {
		config.Identify = func(string) Identity { return Identity{} }
	}
	if config.Observe == nil {
		config.Observe = func(*Fault, Change, Site) {}
	}
	return &Board{config: config}
}

// Identify says what else a machine is known by.
func (b *Board) Identify(machine string) Identity { return b.config.Identify(machine) }

// Inject puts a fault in force.
func (b *Board) Inject(spec Spec) *Fault {
	f := &Fault{Spec: spec, board: b}
	if spec.For > 0 {
		f.expires = b.config.Now().Add(spec.For)
	}
	b.mu.Lock()
	b.faults = append(b.faults, f)
	b.mu.Unlock()
	b.config.Observe(f, Injected, Site{})
	return f
}

// Heal ends the faults of these kinds, or every fault if none is named.
func (b *Board) Heal(kinds ...fault.Kind) {
	b.end(func(f *Fault) bool { return len(kinds) == 0 || slices.Contains(kinds, f.Kind) })
}

// Expire reports the end of the faults whose time is up. They stop striking on time without it.
func (b *Board) Expire() {
	now := b.config.Now()
	b.end(func(f *Fault) bool { return f.endedAt(now) })
}

func (b *Board) end(chosen func(*Fault) bool) {
	var ended []*Fault
	b.mu.Lock()
	for _, f := range b.faults {
		if !f.ended && chosen(f) {
			f.ended = true
			ended = append(ended, f)
		}
	}
	b.mu.Unlock()
	for _, f := range ended {
		b.config.Observe(f, Ended, Site{})
	}
}

// NextExpiry is when Expire next has work.
func (b *Board) NextExpiry() (next time.Time, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range b.faults {
		if !f.ended && !f.expires.IsZero() && (!ok || f.expires.Before(next)) {
			next, ok = f.expires, true
		}
	}
	return next, ok
}

// Matching lists the faults of these kinds that would strike at a site, oldest first, and counts no strike.
func (b *Board) Matching(site Site, kinds ...fault.Kind) []*Fault {
	now := b.config.Now()
	var armed []*Fault
	b.mu.Lock()
	for _, f := range b.faults {
		if slices.Contains(kinds, f.Kind) && f.armedAt(now) {
			armed = append(armed, f)
		}
	}
	b.mu.Unlock()
	if len(armed) == 0 {
		return nil
	}
	var who Identity
	if site.Machine != "" {
		who = b.config.Identify(site.Machine)
	}
	return slices.DeleteFunc(armed, func(f *Fault) bool { return !f.covers(site, who) })
}

// Strike counts one strike of a fault. It is false if the fault has been used up or ended meanwhile.
func (b *Board) Strike(f *Fault, site Site) bool {
	now := b.config.Now()
	b.mu.Lock()
	armed := f.armedAt(now)
	if armed {
		f.strikes++
	}
	first := armed && f.strikes == 1
	b.mu.Unlock()
	if first {
		b.config.Observe(f, Fired, site)
	} else if armed {
		b.config.Observe(f, Struck, site)
	}
	return armed
}

// Fire strikes with the oldest matching fault of these kinds and returns it, or nil if there is none.
func (b *Board) Fire(site Site, kinds ...fault.Kind) *Fault {
	for _, f := range b.Matching(site, kinds...) {
		if b.Strike(f, site) {
			return f
		}
	}
	return nil
}

// History lists every fault injected so far, ended or not, oldest first.
func (b *Board) History() []*Fault {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.faults)
}
