package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/machinesim/machinesim/harness/internal/venue"
	"github.com/machinesim/machinesim/reports"
)

func budgetOf(at venue.Venue) time.Duration { return cmp.Or(at.WallBudget, venue.DefaultWallBudget) }

// endIfOverBudget ends a run that has had its real time, or whose record would fill the memory before that.
func (w *world) endIfOverBudget() bool {
	const entries, entriesPerObject = 500_000, 1000
	switch limit := entries + entriesPerObject*w.guard.size; {
	case w.overBudget.Load():
		w.cutShort(fmt.Sprintf("it used up the --wall-budget of %s", budgetOf(w.Venue)))
	case len(w.recorder.snapshot().Entries) > limit:
		w.cutShort(fmt.Sprintf("its record passed the limit of %d entries", limit))
	}
	return w.Over()
}

// cutShort closes the record first, so that what is still there does not count as leaked.
func (w *world) cutShort(why string) {
	cause := fmt.Errorf("%s, %s", why, w.pending())
	w.recorder.close()
	w.giveUp(cause)
}

// pending says what the run is waiting for.
func (w *world) pending() string {
	place := w.recorder.snapshot().Place()
	if w.stage == reports.StageCleanup {
		return place + ", with " + w.remains() + " left"
	}
	for _, s := range w.scripts {
		if s.waiting != nil && s.waiting.lastSeen != "" {
			return place + "; last seen " + s.waiting.lastSeen
		}
	}
	return place
}

// remains names what keeps the clean-up from ending.
func (w *world) remains() string {
	var names []string
	inventory := w.cloud.Inventory()
	for _, vm := range inventory.VMs {
		names = append(names, fmt.Sprintf("VM %s of %s", vm.ID, vm.Machine))
	}
	for _, part := range append(inventory.NICs, inventory.Disks...) {
		if part.VM == "" {
			names = append(names, fmt.Sprintf("%s %s of %s", part.Resource, part.ID, part.Machine))
		}
	}
	for _, resource := range []schema.GroupResource{poolResource, setResource, machineResource, nodeResource} {
		for _, object := range w.gateway.Mirror.Sorted(resource) {
			names = append(names, resource.Resource+"/"+object.Name)
		}
	}
	const most = 6
	if len(names) > most {
		names = append(names[:most], fmt.Sprint(len(names)-most, " more"))
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}
