package invariant

import (
	"cmp"
	"fmt"

	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/reports"
)

func noLiveVMDeleted(j *Judge, entry reports.Entry) finding {
	vm := j.deletedVM(entry)
	if vm == nil {
		return unconcerned
	}
	m := j.OwnerOf(vm)
	switch {
	case m == nil, j.nodeNameTaken(vm):
		return kept
	case m.Deleted != nil && m.DeletedBy == reports.ActorSubject && m.Owner == nil:
		return broken(fmt.Sprintf("VM %s was deleted, though nobody but the subject asked to delete machine %s, and no pool owns it.", vm.ID, m.Name))
	case m.Deleted != nil:
		return kept
	}
	tie := "points to it"
	if !m.HasPointer() {
		rolledBack := entry.Cloud.During != nil && entry.Cloud.During.Op == "create"
		timedOut := j.Since(m.Created) >= *cmp.Or(m.Asked.CreationTimeout, &j.Settings.CreationTimeout)
		// Where the VM or the machine has failed for good, the two will never be linked.
		if len(j.VMsOf(vm.Machine)) > 1 || rolledBack || m.Phase == state.Failed && timedOut || vm.State == "failed" {
			return kept
		}
		tie = "has no other VM"
	}
	return broken(fmt.Sprintf("VM %s was deleted, though machine %s (%s) %s and is not being deleted.",
		vm.ID, m.Name, cmp.Or(m.Phase, "no phase yet"), tie))
}

// nodeNameTaken says whether the VM could not register, because another Node had its name.
func (j *Judge) nodeNameTaken(vm *state.Resource) bool {
	n := j.Nodes[vm.NodeName]
	return j.NodeOf(vm) == nil && (vm.NameTaken || n != nil && !n.Gone && n.VM != "")
}
