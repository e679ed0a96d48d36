package simcloud_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
)

var _ = Describe("a VM", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })
	states := func() (all []cloud.State) {
		for _, vm := range w.Inventory().VMs {
			all = append(all, vm.State)
		}
		return all
	}

	It("has ids that depend only on the order of creation", func() {
		w.SetNodeName("worker-2", "ip-7")
		Expect(w.makeVM("worker-1")).To(And(HaveField("ProviderID", "sim:///zone-a/vm-1"), HaveField("NodeName", "worker-1")))
		Expect(w.makeVM("worker-2")).To(And(HaveField("ID", "vm-2"), HaveField("NodeName", "ip-7")))
	})

	It("vanishes once, and leaves the parts that were not tied to it", func() {
		w.makeVM("worker-1")
		w.events = nil
		w.inject(injection.Spec{Kind: fault.VMVanishes})
		Expect(w.events).To(HaveExactElements(HaveField("Action", simcloud.Vanished), HaveField("Resource", cloud.ResourceDisk)))
		Expect(w.events).To(HaveEach(HaveField("ByDriver", false)))
		Expect(w.Inventory().NICs).To(ConsistOf(HaveField("VM", "")))
		w.makeVM("worker-2")
		Expect(w.Inventory().VMs).To(HaveLen(1))
	})

	It("is stopped when it is made, if the fault found none before, and runs again once that is healed", func() {
		w.AddForeignVM("theirs", "zone-a")
		w.inject(injection.Spec{Kind: fault.VMState, State: "stopped"})
		w.makeVM("worker-1")
		w.makeVM("worker-2")
		Expect(states()).To(HaveExactElements(cloud.Running, cloud.Stopped, cloud.Running))
		w.heal()
		Expect(states()).To(HaveEach(cloud.Running))
	})

	It("is hidden from reads by read-lag for just that long, if it is new", func() {
		w.makeVM("worker-1")
		w.inject(injection.Spec{Kind: fault.ReadLag, Delay: time.Minute})
		w.makeVM("worker-2")
		w.now = w.now.Add(time.Minute - 1)
		Expect(w.Begin(fault.List, "", "").VMs()).To(ConsistOf(HaveField("Machine", "worker-1")))
		w.now = w.now.Add(1)
		Expect(w.Begin(fault.List, "", "").VMs()).To(HaveLen(2))
	})

	It("can be duplicated after a limited duplicate-names was used up on it", func() {
		w.inject(injection.Spec{Kind: fault.DuplicateNames, Times: 1})
		w.makeVM("worker-1")
		w.makeVM("worker-2")
		call := w.Begin(fault.Create, "", "")
		Expect(call.AllowsDuplicate("worker-1", "zone-a")).To(BeTrue())
		Expect(call.AllowsDuplicate("worker-2", "zone-a")).To(BeFalse())
	})

	It("reuses the name of a stale Node before that of a live one, and waits if there is none", func() {
		reuse := w.inject(injection.Spec{Kind: fault.NodeNameReuse})
		Expect(w.makeVM("worker-1").NodeName).To(Equal("worker-1"))
		Expect(reuse.Strikes()).To(BeZero())
		w.nodes = []string{"worker-1", "worker-stale"}
		Expect(w.makeVM("worker-2").NodeName).To(Equal("worker-stale"))
		Expect(w.makeVM("worker-3").NodeName).To(Equal("worker-1"))
	})

	It("keeps a volume from others while it exists, and does not detach it by going", func() {
		first, second, volume := w.makeVM("worker-1"), w.makeVM("worker-2"), w.CreateVolume()
		Expect(w.AttachVolume(volume.ID, first.ID)).To(Succeed())
		Expect(w.AttachVolume(volume.ID, second.ID)).To(MatchError(ContainSubstring("still attached to vm-1")))
		w.Begin(fault.Delete, "", "").DeleteVM(first.ID)
		Expect(w.events).NotTo(ContainElement(HaveField("Action", simcloud.Detached)))
		w.DetachVolume(volume.ID)
		Expect(w.events).To(ContainElement(And(HaveField("Action", simcloud.Detached), HaveField("Machine", "worker-1"))))
		Expect(w.AttachVolume(volume.ID, second.ID)).To(Succeed())
	})
})
