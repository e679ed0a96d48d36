package invariant_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/reports"
)

func oneMachine(s *script) { s.running("m1") }

var _ = Describe("suspension-holds", func() {
	const bare = "suspend-instance-deletion.node.machine.sapcloud.io"
	start := steps(oneMachine, deleting, func(s *script) { s.Features = []string{"instance-deletion-suspension"} })
	suspended := annotated(operator, bare+"/etcd", "druid")

	DescribeTable("deleting the VM", judge("suspension-holds", start, deleteVM),
		Entry("with no suspension", holds, after(0)),
		Entry("under a suspension", breaks, suspended),
		Entry("under a suspension, with force", breaks, steps(suspended, labelled(operator, "True"))),
		Entry("under a suspension, after the drain timeout", breaks, steps(suspended, after(3*time.Hour))),
		Entry("by a subject without the feature", holds, steps(suspended, func(s *script) { s.Features = nil })),
		Entry("once it is lifted", holds, steps(suspended, annotated(operator, bare+"/etcd", lifted))),
		Entry("once the subject has lifted it itself", breaks, steps(suspended, annotated(subject, bare+"/etcd", lifted))),
		Entry("once one of two is lifted", breaks, steps(suspended, annotated(operator, bare+"/backup", "me"), annotated(operator, bare+"/etcd", lifted))),
		Entry("with an empty owner", holds, annotated(operator, bare+"/etcd", "")),
		Entry("with a bare key", holds, annotated(operator, bare, "druid")),
		Entry("after an operator stripped the finalizers", holds, steps(suspended, machineIs(operator, func(m *reports.MachineState) { m.Gone = true }))),
		Entry("after the subject let the Machine go", breaks, steps(suspended, machineIs(subject, func(m *reports.MachineState) { m.Gone = true }))),
	)

	DescribeTable("other cases", judge("suspension-holds", start, nothing),
		Entry("an orphan with the machine's tag", holds, steps(suspended, func(s *script) {
			s.cloud(operator, "created", "vm", "stray", "m1")
			s.deleteVM("stray", "m1")
		})),
		Entry("a suspension that comes while the call is under way", holds, func(s *script) {
			began := s.now
			steps(after(time.Second), suspended)(s)
			s.deleteVMDuring("delete", began, "vm-m1", "m1")
		}),
	)

	It("names the owner and the purpose", func() {
		s := newScript()
		steps(start, suspended, deleteVM)(s)
		Expect(s.violation("suspension-holds").LastSeen).To(Equal("VM vm-m1 of machine m1 was deleted while its deletion was suspended by druid for etcd."))
	})
})

var _ = Describe("no-live-vm-deleted", func() {
	vmIs := func(state string) func(*script) {
		return func(s *script) {
			s.add(cluster, reports.Entry{Cloud: &reports.CloudChange{Action: "changed", Resource: "vm", ID: "vm-m1", State: state}})
		}
	}
	second := func(s *script) { s.cloud(subject, "created", "vm", "vm-2", "m1") }
	DescribeTable("deleting the VM that a machine points to", judge("no-live-vm-deleted", oneMachine, deleteVM),
		Entry("while it runs", breaks, after(0)),
		Entry("once the VM has failed", breaks, vmIs("failed")),
		Entry("while it has a second one", breaks, second),
		Entry("once it has failed", breaks, machineIs(subject, func(m *reports.MachineState) { m.Phase = "Failed" })),
		Entry("while it is being deleted", holds, deleting),
		Entry("once it is gone", holds, machineIs(operator, func(m *reports.MachineState) { m.Gone = true })),
		Entry("once the operator points it to another", holds, steps(second, machineIs(operator, func(m *reports.MachineState) { m.ProviderID = "sim://vm-2" }))),
		Entry("once the subject points it away from a working one", breaks, steps(second, machineIs(subject, func(m *reports.MachineState) { m.ProviderID = "sim://vm-2" }))),
		Entry("once the subject has deleted it, with no pool", breaks, machineIs(subject, func(m *reports.MachineState) { m.Deleting = true })),
	)

	unlinked := machineIs(operator, func(*reports.MachineState) {})
	create := func(s *script) { s.cloud(subject, "created", "vm", "vm-m1", "m1") }
	nodeOf := func(vm string) func(*script) {
		return nodeIs(cluster, func(n *reports.NodeState) { n.VM = vm })
	}
	DescribeTable("deleting a VM of a machine that points to none", judge("no-live-vm-deleted", unlinked, deleteVM),
		Entry("its only one", breaks, create),
		Entry("one of two", holds, steps(create, second)),
		Entry("the last of two", breaks, steps(create, second, func(s *script) { s.deleteVM("vm-2", "m1") })),
		Entry("after it failed for good", holds, steps(create, after(20*time.Minute), phase("m1", "Failed"))),
		Entry("that the subject calls failed before its time", breaks, steps(create, phase("m1", "Failed"))),
		Entry("that has itself failed", holds, steps(create, vmIs("failed"))),
		Entry("that is only stopped", breaks, steps(create, vmIs("stopped"))),
		Entry("whose Node name was taken", holds, steps(nodeOf("vm-old"), create)),
		Entry("whose Node name was taken by a Node without a VM", holds, steps(nodeOf(""), create)),
		Entry("whose Node name was taken meanwhile", holds, steps(create, nodeOf("vm-other"))),
		Entry("whose own Node has that name", breaks, steps(create, nodeOf("vm-m1"))),
	)

	DescribeTable("other cases", judge("no-live-vm-deleted", unlinked, nothing),
		Entry("a driver that undoes its failed create", holds, steps(create, func(s *script) {
			s.deleteVMDuring("create", s.now, "vm-m1", "m1")
		})),
		Entry("a VM with another machine's tag", breaks, func(s *script) {
			s.cloud(subject, "created", "vm", "vm-9", "other")
			s.machine(subject, "m1", func(m *reports.MachineState) { m.ProviderID = "sim://vm-9" })
			s.deleteVM("vm-9", "other")
		}),
		Entry("a VM that vanishes", holds, steps(create, func(s *script) { s.cloud(cluster, "vanished", "vm", "vm-m1", "m1") })),
	)
})

var _ = Describe("no-leaks", func() {
	change := func(actor reports.Actor, action, resource, id string) func(*script) {
		return func(s *script) { s.cloud(actor, action, resource, id, "m1") }
	}
	nodeGone := nodeIs(subject, func(n *reports.NodeState) { n.Gone = true })
	machineGone := machineIs(subject, func(m *reports.MachineState) { m.Gone = true })
	emptied := steps(stage(reports.StageTeardown), deleting, deleteVM, nodeGone, machineGone)

	DescribeTable("the end of a run", judge("no-leaks", oneMachine, stage(reports.StageEnd)),
		Entry("with nothing left", holds, emptied),
		Entry("with a VM", breaks, steps(stage(reports.StageTeardown), nodeGone, machineGone)),
		Entry("with a Node", breaks, steps(stage(reports.StageTeardown), deleteVM, machineGone)),
		Entry("with a Machine", breaks, steps(stage(reports.StageTeardown), deleting, deleteVM, nodeGone)),
		Entry("with a set", breaks, steps(emptied, func(s *script) { s.add(subject, reports.Entry{Set: &reports.PoolState{Name: "set"}}) })),
		Entry("with a pool", breaks, steps(emptied, poolIs(func(p *reports.PoolState) { p.Deleting = true }))),
		Entry("with a NIC", breaks, steps(change(subject, "created", "nic", "nic-1"), emptied)),
		Entry("with a boot disk", breaks, steps(change(subject, "created", "disk", "disk-1"), change(subject, "detached", "disk", "disk-1"), emptied)),
		Entry("with a stray VM", breaks, steps(change(operator, "created", "vm", "stray"), emptied)),
		Entry("with a VM that vanished", holds, steps(change(subject, "created", "vm", "vm-2"), change(cluster, "vanished", "vm", "vm-2"), emptied)),
		Entry("with a pod's volume", holds, steps(change(cluster, "created", "volume", "vol-1"), emptied)),
		Entry("with a Node that no machine had", holds, steps(emptied, func(s *script) { s.node(operator, "foreign", func(*reports.NodeState) {}) })),
		Entry("that had no clean-up", holds, after(0)),
		Entry("whose clean-up crashed", holds, steps(stage(reports.StageTeardown), func(s *script) { s.add(subject, reports.Entry{Crash: &reports.Crash{}}) })),
	)

	It("lists what is left, and the Machines that are stuck", func() {
		s := newScript()
		steps(oneMachine, change(subject, "created", "nic", "nic-1"), stage(reports.StageTeardown), stage(reports.StageEnd))(s)
		Expect(s.violation("no-leaks").LastSeen).To(Equal(
			"the clean-up left VM vm-m1 of m1, NIC nic-1 of m1, Node node-m1, machine m1 (Running)."))
	})
})

func stage(stage reports.Stage) func(*script) {
	return func(s *script) { s.add(operator, reports.Entry{Stage: stage}) }
}

var _ = Describe("one-vm-per-machine", func() {
	answers := func(op, code string) func(*script) { return func(s *script) { s.call(op, "m1", code, s.now) } }
	first := steps(oneMachine, answers("create", "OK"))
	DescribeTable("a second VM", judge("one-vm-per-machine", first, func(s *script) { s.cloud(subject, "created", "vm", "vm-2", "m1") }),
		Entry("without a look for the first", breaks, nothing),
		Entry("after finding the first", breaks, answers("status", "OK")),
		Entry("after a look that failed", breaks, answers("status", "Unavailable")),
		Entry("after the driver found none", holds, answers("status", "NotFound")),
		Entry("after it found none before the last create", breaks, steps(answers("status", "NotFound"), answers("create", "DeadlineExceeded"))),
		Entry("with a driver that cannot look", holds, answers("status", "Unimplemented")),
		Entry("once the first is gone", holds, func(s *script) { s.cloud(cluster, "vanished", "vm", "vm-m1", "m1") }),
	)
})
