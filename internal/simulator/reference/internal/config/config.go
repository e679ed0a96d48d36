// Package config holds the waits of the reference controller that are no settings.
// It imports only the standard library.
package config

import "time"

// Waits are what MCM has as constants.
type Waits struct {
	// Short, Medium and Long are the retry periods of MCM's table of error codes.
	Short, Medium, Long time.Duration
	// Tick is the resolution of the API's timestamps. It is also how long a cache counts as current once it has been seen to be.
	Tick time.Duration
	// Reconnect is the longest pause between attempts to restore a watch.
	Reconnect time.Duration
	// DriverCall is how long a driver may take to answer.
	DriverCall time.Duration
	// Eviction is the pause between attempts on one pod.
	Eviction time.Duration
	// BudgetCheck is the pause between looks at why a budget refuses.
	BudgetCheck time.Duration
	// PodOverdue is how long after its grace period a pod is still waited for.
	PodOverdue time.Duration
	// PodsCurrent is how long a drain trusts its view of a Node's pods.
	PodsCurrent time.Duration
	// DeadNode is how long a Node is not Ready, or read-only, before it is drained by force.
	DeadNode time.Duration
	// Replacement is the pause between attempts to give up on an unhealthy machine, and the least age at which
	// a failed one is replaced.
	Replacement time.Duration
	// Duplicates is how long after a doubtful creation the cloud is searched for a second VM.
	Duplicates time.Duration
}

// DefaultWaits are MCM's, where it has one.
func DefaultWaits() Waits {
	return Waits{
		Short:       5 * time.Second,
		Medium:      3 * time.Minute,
		Long:        10 * time.Minute,
		Tick:        time.Second,
		Reconnect:   15 * time.Second,
		DriverCall:  time.Hour,
		Eviction:    20 * time.Second,
		BudgetCheck: 5 * time.Minute,
		PodOverdue:  30 * time.Second,
		PodsCurrent: time.Minute,
		DeadNode:    5 * time.Minute,
		Replacement: 30 * time.Second,
		Duplicates:  2 * time.Minute,
	}
}
