// Package validate checks that Machines are linked to their Nodes, in a dump or a live cluster, and says what
// blocks a deletion. It knows Gardener's machine-controller-manager and Cluster API, old and new. It changes
// nothing. It may import classify and the snapshot reader.
package validate

import (
	"context"
	"errors"

	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

// Source says what to read. Its fields are Paths (files, folders, and "-" for the reader Stdin), or else
// Control and Target (*rest.Config: the clusters with the Machines and, if it is another, the Nodes); and Namespace.
type Source = snapshot.Source

var (
	// ErrCluster is in the chain of an error that a live cluster caused.
	ErrCluster = snapshot.ErrCluster
	// ErrNoMachines says that there was nothing to check.
	ErrNoMachines = errors.New("found no Machine to check")
)

// State is what a check came to.
type State string

// The states. The first three are in order, Unchecked is neither in order nor at fault, and the rest are faults.
const (
	Linked             State = "linked"
	Joining            State = "joining"
	Deleting           State = "deleting"
	Unchecked          State = "unchecked"
	NodeMissing        State = "node-missing"
	NotLinked          State = "not-linked"
	ProviderIDMismatch State = "provider-id-mismatch"
	DoubleClaim        State = "double-claim"
	NodeNotReady       State = "node-not-ready"
	CreationFailed     State = "creation-failed"
	DeletionBlocked    State = "deletion-blocked"
)

// Machine is the finding for one Machine. Its texts are safe to print on a terminal.
type Machine struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	OK        bool   `json:"ok"`
	State     State  `json:"state"`
	// Node is the Node that it has or should have, if that can be told.
	Node string `json:"node"`
	// Problem is empty only for a Machine that is Linked.
	Problem string `json:"problem"`
}

// Report has the findings, in the order of the input.
type Report struct {
	Machines []Machine `json:"machines"`
	// Notes say what was read and skipped.
	Notes []string `json:"-"`
}

// Count counts the Machines that are at fault, and those that the input says too little about.
func (r Report) Count() (faulty, unchecked int) {
	for _, m := range r.Machines {
		switch {
		case m.State == Unchecked:
			unchecked++
		case !m.OK:
			faulty++
		}
	}
	return faulty, unchecked
}

// Check reads the source and checks each Machine in it. With ErrNoMachines, the report still has its Notes.
func Check(ctx context.Context, source Source) (Report, error) {
	world, err := snapshot.Read(ctx, source, "")
	if err != nil {
		return Report{}, err
	}
	report := Report{Notes: world.Notes}
	if len(world.Machines) == 0 {
		return report, ErrNoMachines
	}
	links := indexLinks(world)
	for _, m := range world.Machines {
		found := links.check(m)
		report.Machines = append(report.Machines, Machine{
			Name: world.Printable(m.Name), Namespace: world.Printable(m.Namespace),
			OK:    found.state == Linked || found.state == Joining || found.state == Deleting,
			State: found.state, Node: world.Printable(found.node), Problem: world.Printable(found.problem),
		})
	}
	return report, nil
}
