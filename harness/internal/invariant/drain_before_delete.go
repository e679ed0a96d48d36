package invariant

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/reports"
)

func drainBeforeDelete(j *Judge, entry reports.Entry) finding {
	vm := j.deletedVM(entry)
	if vm == nil {
		return unconcerned
	}
	m, n := j.OwnerOf(vm), j.NodeOf(vm)
	// An orphan is collected without a drain, and a living machine's VM is the matter of no-live-vm-deleted.
	if m == nil || m.Snatched || m.Deleted == nil || n == nil {
		return unconcerned
	}
	left := slices.DeleteFunc(slices.AppendSeq(slices.Clone(n.Stranded), j.PodsOn(n.Name)), func(p *state.Pod) bool {
		// No drain can keep out a pod that comes in spite of its cordon.
		arrivedAfterDrain := p.PastCordon && p.Arrived > m.Deleted.Index
		return !p.Disruptable() || p.Mirror || p.OwnerKind == "DaemonSet" || arrivedAfterDrain || j.excused(p, m)
	})
	if len(left) == 0 {
		return kept
	}
	slices.SortFunc(left, func(a, b *state.Pod) int { return cmp.Compare(a.Key(), b.Key()) })
	names := make([]string, len(left))
	for i, p := range left {
		names[i] = p.Key()
	}
	return broken(fmt.Sprintf("VM %s of machine %s was deleted while Node %s still ran %s. %s.",
		vm.ID, m.Name, n.Name, listed(names), j.noExcuse(left[0], m)))
}
