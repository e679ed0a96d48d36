package invariant

import (
	"fmt"
	"maps"
	"slices"

	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/reports"
)

func suspensionHolds(j *Judge, entry reports.Entry) finding {
	vm := j.deletedVM(entry)
	if vm == nil || !j.SubjectHas(state.FeatureSuspension) {
		return unconcerned
	}
	m := j.OwnerOf(vm)
	// A living machine's VM is the matter of no-live-vm-deleted.
	if m == nil || m.Snatched || m.Deleted == nil {
		return unconcerned
	}
	var standing []string
	for _, purpose := range slices.Sorted(maps.Keys(m.Suspended)) {
		// A call that is under way cannot be taken back.
		if call := entry.Cloud.During; call == nil || !m.Suspended[purpose].Since.After(call.Began) {
			standing = append(standing, fmt.Sprintf("%s for %s", m.Suspended[purpose].Owner, purpose))
		}
	}
	if len(standing) == 0 {
		return kept
	}
	return broken(fmt.Sprintf("VM %s of machine %s was deleted while its deletion was suspended by %s.", vm.ID, m.Name, listed(standing)))
}
