package invariant

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/reports"
)

func availabilityFloor(j *Judge, entry reports.Entry) finding {
	next := entry.Machine
	if next == nil || !next.Deleting && !next.Gone {
		return unconcerned
	}
	m := j.Machines[next.Name]
	if m == nil || m.Deleted != nil || m.Owner == nil || j.Deleter(m, entry.Actor) != reports.ActorSubject {
		return unconcerned
	}
	if j.Expendable(m) || chosenByOperator(m) {
		return kept
	}
	p, left := m.Owner, m.Owner.Tally.Serving
	if m.Serves() {
		left--
	}
	switch asked, lenient := j.Bounds(p); {
	case left+j.UnseenLosses(p) < lenient.Floor:
		return broken(fmt.Sprintf("healthy machine %s was deleted, which left pool %s with %d Running. With %s it must keep %d.",
			m.Name, p.Name, left, strategyOf(p), asked.Floor))
	case j.LongCalm(p):
		return broken(fmt.Sprintf("healthy machine %s was deleted, though it is of the template of pool %s, and nothing has changed since that reached its size.", m.Name, p.Name))
	}
	return kept
}

func strategyOf(p *state.Pool) string {
	return fmt.Sprintf("%d replicas, maxUnavailable %s and maxSurge %s", p.Asked.Replicas, cmp.Or(p.Asked.MaxUnavailable, "0"), cmp.Or(p.Asked.MaxSurge, "0"))
}

// chosenByOperator says whether an operator or autoscaler named the machine for deletion, or put it first in line
// for a pool that has too many.
func chosenByOperator(m *state.Machine) bool {
	p := m.Owner
	return slices.Contains(p.Requests.Delete, m.Name) || m.Requests.GoesFirst && p.Tally.Members > p.Asked.Replicas
}
