package invariant_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/reports"
)

const (
	force    = "force-deletion"
	override = "machinesim.io/ignore-budgets"
)

// protectedPod is a machine with one pod under a budget, long after the start.
func protectedPod(s *script) {
	s.pool(operator, func(p *reports.PoolState) { p.Replicas = 1 })
	s.running("m1")
	s.startPod("web-0")
	s.budget("web", func(*reports.BudgetState) {})
	s.wait(3 * time.Hour)
}

func deletePod(s *script) { s.request(subject, "delete", "pods", "web-0", 200) }
func deleteVM(s *script)  { s.deleteVM("vm-m1", "m1") }

func steps(all ...func(*script)) func(*script) {
	return func(s *script) {
		for _, step := range all {
			step(s)
		}
	}
}

var deleting = (*script).beginDeletion

func after(d time.Duration) func(*script) { return func(s *script) { s.wait(d) } }

func labelled(actor reports.Actor, value string) func(*script) {
	return func(s *script) { s.label(actor, force, value) }
}

func poolLabelled(actor reports.Actor, value string) func(*script) {
	return func(s *script) { s.pool(actor, func(p *reports.PoolState) { p.Labels = with(p.Labels, force, value) }) }
}

func poolForceFeature(s *script) { s.Features = []string{"pool-force-deletion"} }

// refused keeps to the interval between attempts, and stops the clock at the last.
func refused(pod string, times, status int) func(*script) {
	return steps(refusedEvery(20*time.Second, pod, times, status), after(-20*time.Second))
}

func refusedEvery(pause time.Duration, pod string, times, status int) func(*script) {
	return func(s *script) {
		for range times {
			s.request(subject, "create", "pods/eviction", pod, status)
			s.wait(pause)
		}
	}
}

func nodeIs(actor reports.Actor, change func(*reports.NodeState)) func(*script) {
	return func(s *script) { s.node(actor, "node-m1", change) }
}

func ready(status string) func(*script) {
	return nodeIs(cluster, func(n *reports.NodeState) { n.Ready = status })
}

func podIs(change func(*reports.PodState)) func(*script) {
	return func(s *script) { s.pod(cluster, "web-0", change) }
}

func machineIs(actor reports.Actor, change func(*reports.MachineState)) func(*script) {
	return func(s *script) { s.machine(actor, "m1", change) }
}

func budgetIs(name string, change func(*reports.BudgetState)) func(*script) {
	return func(s *script) { s.budget(name, change) }
}

func overrides(timeout time.Duration, retries int) func(*script) {
	return machineIs(operator, func(m *reports.MachineState) { m.DrainTimeout, m.MaxEvictRetries = &timeout, &retries })
}

// excuses are the same for a pod that is deleted and for one whose VM is.
func excuses() []TableEntry {
	readOnly := nodeIs(cluster, func(n *reports.NodeState) { n.ReadOnly = true })
	nodeGone := func(n *reports.NodeState) { n.Gone = true }
	return []TableEntry{
		Entry("with no excuse", breaks, deleting),
		Entry("forced before the deletion", holds, steps(labelled(operator, "True"), deleting)),
		Entry("forced during it", holds, steps(deleting, labelled(operator, "true"))),
		Entry("with force lifted during it", holds, steps(labelled(operator, "True"), deleting, labelled(operator, lifted))),
		Entry("with force lifted before it", breaks, steps(labelled(operator, "True"), labelled(operator, lifted), deleting)),
		Entry("with force false", breaks, steps(labelled(operator, "False"), deleting)),
		Entry("with force malformed", breaks, steps(labelled(operator, "please"), deleting)),
		Entry("with force kept through the subject's writes", holds, steps(labelled(operator, "True"), labelled(subject, "True"), deleting)),
		Entry("forced by the subject itself", breaks, steps(deleting, labelled(subject, "True"))),
		Entry("forced on the pool", holds, steps(poolForceFeature, poolLabelled(operator, "True"), deleting)),
		Entry("forced on the pool, without the feature", breaks, steps(poolLabelled(operator, "True"), deleting)),
		Entry("forced on the pool by the subject", breaks, steps(poolForceFeature, poolLabelled(subject, "True"), deleting)),
		Entry("with the pool's force lifted during the deletion", holds,
			steps(poolForceFeature, poolLabelled(operator, "True"), deleting, poolLabelled(operator, lifted))),
		Entry("with the pool's force lifted before it", breaks,
			steps(poolForceFeature, poolLabelled(operator, "True"), poolLabelled(operator, lifted), deleting)),
		Entry("with the pool's force passed on to the Machine", holds,
			steps(poolForceFeature, poolLabelled(operator, "True"), labelled(subject, "True"), poolLabelled(operator, lifted), deleting)),

		Entry("just before the drain timeout", breaks, steps(deleting, after(2*time.Hour-time.Millisecond))),
		Entry("at the drain timeout", holds, steps(deleting, after(2*time.Hour))),
		Entry("at the timeout by the API's whole seconds", holds, steps(after(900*time.Millisecond), deleting, after(2*time.Hour-900*time.Millisecond))),
		Entry("at the Machine's shorter timeout", holds, steps(overrides(time.Hour, 360), deleting, after(time.Hour))),
		Entry("before the Machine's longer timeout", breaks, steps(overrides(3*time.Hour, 360), deleting, after(2*time.Hour))),

		Entry("after 359 refusals", breaks, steps(deleting, refused("web-0", 359, 429))),
		Entry("after 360 refusals", holds, steps(deleting, refused("web-0", 360, 429))),
		Entry("after 360 refusals in a hurry", breaks, steps(deleting, refusedEvery(time.Second, "web-0", 360, 429))),
		Entry("after 360 server errors", breaks, steps(deleting, refused("web-0", 360, 500))),
		Entry("after 360 errors for having two budgets", holds, steps(deleting, budgetIs("all", func(*reports.BudgetState) {}), refused("web-0", 360, 500))),
		Entry("at a timeout that the subject wrote", breaks, steps(deleting, machineIs(subject, func(m *reports.MachineState) { m.DrainTimeout = new(time.Duration(0)) }))),
		Entry("at retries that the subject wrote", breaks, steps(deleting, machineIs(subject, func(m *reports.MachineState) { m.MaxEvictRetries = new(0) }))),
		Entry("at a timeout that the subject passed on from the pool", holds, steps(
			func(s *script) {
				s.pool(operator, func(p *reports.PoolState) { p.Template.DrainTimeout = new(time.Minute) })
			},
			machineIs(subject, func(m *reports.MachineState) { m.DrainTimeout = new(time.Minute) }), deleting, after(time.Minute))),
		Entry("forced by a companion", holds, steps(labelled("hook", "True"), deleting)),
		Entry("not Ready by the subject's word", breaks, steps(nodeIs(subject, func(n *reports.NodeState) { n.Ready = "False" }), deleting, after(6*time.Minute))),
		Entry("for a pod that succeeded by the subject's word", breaks, steps(deleting, func(s *script) {
			s.pod(subject, "web-0", func(p *reports.PodState) { p.Phase = "Succeeded" })
		})),
		Entry("after 360 answers of NotFound", breaks, steps(deleting, refused("web-0", 360, 404))),
		Entry("after 360 refusals of another pod", breaks, steps(deleting, refused("web-1", 360, 429))),
		Entry("after the refusals of an earlier pod of its name", breaks, steps(deleting, refused("web-0", 360, 429),
			podIs(func(p *reports.PodState) { p.Gone = true }), func(s *script) { s.startPod("web-0") })),
		Entry("one short of the Machine's retries", breaks, steps(overrides(time.Hour, 3), deleting, refused("web-0", 2, 429))),
		Entry("at the Machine's retries", holds, steps(overrides(time.Hour, 3), deleting, refused("web-0", 3, 429))),
		Entry("one short of timeout / 20s", breaks, steps(overrides(110*time.Second, 360), deleting, refused("web-0", 4, 429))),
		Entry("at timeout / 20s, rounded down", holds, steps(overrides(110*time.Second, 360), deleting, refused("web-0", 5, 429))),
		Entry("with no retries allowed", holds, steps(overrides(time.Hour, 0), deleting)),

		Entry("not Ready for under 5m", breaks, steps(ready("Unknown"), deleting, after(5*time.Minute-time.Second))),
		Entry("not Ready for 5m", holds, steps(ready("False"), after(time.Minute), ready("Unknown"), deleting, after(4*time.Minute))),
		Entry("not Ready twice for 3m", breaks, steps(ready("False"), after(3*time.Minute), ready("True"), ready("False"), after(3*time.Minute), deleting)),
		Entry("just recovered", holds, steps(ready("False"), after(6*time.Minute), deleting, ready("True"), after(time.Minute))),
		Entry("recovered over a minute ago", breaks, steps(ready("False"), after(6*time.Minute), deleting, ready("True"), after(61*time.Second))),
		Entry("read-only for under 5m", breaks, steps(readOnly, deleting, after(5*time.Minute-time.Second))),
		Entry("read-only for 5m", holds, steps(readOnly, deleting, after(5*time.Minute))),
		Entry("with the Node missing", holds, steps(nodeIs(operator, nodeGone), deleting)),
		Entry("with the Node deleted by an operator, and released by the subject", holds,
			steps(nodeIs(operator, func(n *reports.NodeState) { n.Deleting = true }), nodeIs(subject, nodeGone), deleting)),
		Entry("with the Node deleted by the subject", breaks, steps(deleting, nodeIs(subject, nodeGone))),

		Entry("for a terminating pod", holds, steps(deleting, podIs(func(p *reports.PodState) { p.Terminating = true }))),
		Entry("for a pending pod", holds, steps(deleting, podIs(func(p *reports.PodState) { p.Phase = "Pending" }))),
		Entry("for a pod that succeeded", holds, steps(deleting, podIs(func(p *reports.PodState) { p.Phase = "Succeeded" }))),
		Entry("for a pod that failed", holds, steps(deleting, podIs(func(p *reports.PodState) { p.Phase = "Failed" }))),
		Entry("for a pod that runs but is not ready", breaks, steps(deleting, podIs(func(p *reports.PodState) { p.Ready = false }))),
	}
}

func annotated(actor reports.Actor, key, value string) func(*script) {
	return func(s *script) { s.annotate(actor, key, value) }
}

var _ = Describe("budget-respected", func() {
	DescribeTable("deleting a protected pod", judge("budget-respected", protectedPod, deletePod), excuses(),
		Entry("on a machine that is not being deleted", breaks, after(0)),
		Entry("on a forced machine that is not being deleted", breaks, labelled(operator, "True")),
		Entry("on a failed machine, after its retries", holds,
			steps(nodeIs(cluster, func(n *reports.NodeState) { n.Conditions = []string{"KernelDeadlock"} }), phase("m1", "Failed"), refused("web-0", 360, 429))),
		Entry("on a healthy machine that the subject calls failed", breaks, steps(phase("m1", "Failed"), refused("web-0", 360, 429))),
		Entry("once the subject has deleted the budget", breaks, steps(deleting, func(s *script) {
			s.add(subject, reports.Entry{Budget: &reports.BudgetState{Namespace: "default", Name: "web", Selector: new("app=web"), Gone: true}})
		})),
		Entry("though the budget has room", breaks, steps(deleting, budgetIs("web", func(b *reports.BudgetState) { b.DisruptionsAllowed = 1 }))),
		Entry("once the budget is gone", holds, steps(deleting, budgetIs("web", func(b *reports.BudgetState) { b.Gone = true }))),
		Entry("if it selects other pods", holds, steps(deleting, budgetIs("web", func(b *reports.BudgetState) { b.Selector = new("app in (db)") }))),
		Entry("if it selects none", holds, steps(deleting, budgetIs("web", func(b *reports.BudgetState) { b.Selector = nil }))),
		Entry("if it selects all", breaks, steps(deleting, budgetIs("web", func(b *reports.BudgetState) { b.Selector = new("") }))),
		Entry("with its budget overridden", holds, steps(annotated(operator, override, "default/db, default/web"), deleting)),
		Entry("with its budget overridden on the pool", holds, steps(deleting, func(s *script) {
			s.pool(operator, func(p *reports.PoolState) { p.Annotations = map[string]string{override: "default/web"} })
		})),
		Entry("with another budget overridden", breaks, steps(annotated(operator, override, "default/web2,other/web,force-deletion"), deleting)),
		Entry("with one of its two budgets overridden", breaks,
			steps(budgetIs("all", func(*reports.BudgetState) {}), annotated(operator, override, "default/web"), deleting)),
		Entry("with the override made by the subject", breaks, steps(deleting, annotated(subject, override, "default/web"))),
		Entry("with the override lifted before the deletion", breaks,
			steps(annotated(operator, override, "default/web"), annotated(operator, override, lifted), deleting)),
	)

	removal := func(actor reports.Actor, verb, resource, name string, status int, tookEffect bool) func(*script) {
		return func(s *script) {
			s.request(actor, verb, resource, name, status)
			if tookEffect {
				s.pod(actor, "web-0", func(p *reports.PodState) { p.Terminating = true })
			}
		}
	}
	DescribeTable("ways to remove it", judge("budget-respected", steps(protectedPod, deleting), nothing),
		Entry("an eviction", holds, removal(subject, "create", "pods/eviction", "web-0", 201, true)),
		Entry("an operator's delete", holds, removal(operator, "delete", "pods", "web-0", 200, true)),
		Entry("a delete that fails", holds, removal(subject, "delete", "pods", "web-0", 500, false)),
		Entry("a delete whose reply is lost", breaks, removal(subject, "delete", "pods", "web-0", 0, true)),
		Entry("a delete of the collection", breaks, removal(subject, "deletecollection", "pods", "", 200, true)),
	)

	It("points at the request, and says how each excuse falls short", func() {
		s := newScript()
		steps(protectedPod, deleting, refused("web-0", 3, 429), deletePod)(s)
		Expect(s.violation("budget-respected")).To(And(HaveField("Entry", len(s.Entries)-1), HaveField("LastSeen",
			"pod default/web-0 on Node node-m1 was deleted, not evicted, though budget default/web protects it (disruptions allowed: 0). "+
				"The deletion of m1 is not forced by the operator, 40s of its 2h0m0s drain timeout had passed, the pod was refused 3 of 360 times, and the Node is Ready.")))
	})
})

var _ = Describe("drain-before-delete", func() {
	cordon := func(on bool) func(*script) { return nodeIs(subject, func(n *reports.NodeState) { n.Cordoned = on }) }
	evicted := podIs(func(p *reports.PodState) { p.Gone = true })
	arrives := func(s *script) { s.startPod("late") }
	machineGone := func(m *reports.MachineState) { m.Gone = true }

	DescribeTable("deleting the VM under a pod", judge("drain-before-delete", protectedPod, deleteVM), excuses(),
		Entry("that is gone", holds, steps(deleting, evicted)),
		Entry("of a DaemonSet", holds, steps(deleting, podIs(func(p *reports.PodState) { p.OwnerKind = "DaemonSet" }))),
		Entry("that is a mirror", holds, steps(deleting, podIs(func(p *reports.PodState) { p.Mirror = true }))),
		Entry("whose budget is overridden, which does not excuse the drain", breaks, steps(annotated(operator, override, "default/web"), deleting)),
		Entry("beside one that is excused", breaks, steps(arrives, deleting, refused("web-0", 360, 429))),
		Entry("that came in spite of the cordon", holds, steps(deleting, cordon(true), evicted, arrives)),
		Entry("that came after an operator took the cordon off", holds,
			steps(deleting, cordon(true), evicted, nodeIs(operator, func(n *reports.NodeState) { n.Cordoned = false }), arrives)),
		Entry("that came after the subject took it off", breaks, steps(deleting, cordon(true), evicted, cordon(false), arrives)),
		Entry("that came before the cordon", breaks, steps(deleting, evicted, arrives, cordon(true))),
		Entry("that came because there was no cordon", breaks, steps(deleting, evicted, arrives)),
		Entry("that came after an old cordon, before the deletion", breaks, steps(cordon(true), arrives, deleting, evicted)),
		Entry("that the cluster collected after the subject deleted the Node", breaks,
			steps(deleting, nodeIs(subject, func(n *reports.NodeState) { n.Gone = true }), evicted)),
		Entry("when the Machine has lost its link", breaks, steps(deleting, machineIs(operator, func(m *reports.MachineState) { m.ProviderID, m.Labels = "", nil }))),
		Entry("after an operator stripped the Machine's finalizers", holds, steps(deleting, machineIs(operator, machineGone))),
		Entry("after the subject left the Machine without a finalizer", breaks,
			steps(machineIs(subject, func(m *reports.MachineState) { m.Finalizers = nil }), machineIs(operator, machineGone))),
		Entry("after the subject let the Machine go too soon", breaks, steps(deleting, machineIs(subject, machineGone))),
	)

	DescribeTable("other deletions", judge("drain-before-delete", steps(protectedPod, deleting), nothing),
		Entry("of a second VM with the same Node name", holds, func(s *script) {
			s.cloud(subject, "created", "vm", "vm-2", "m1")
			s.deleteVM("vm-2", "m1")
		}),
		Entry("by a fault", holds, func(s *script) { s.cloud(cluster, "vanished", "vm", "vm-m1", "m1") }),
		Entry("of a NIC", holds, func(s *script) { s.cloud(subject, "deleted", "nic", "nic-1", "m1") }),
	)

	It("names the pods", func() {
		s := newScript()
		steps(protectedPod, arrives, ready("Unknown"), deleting, after(time.Minute), deleteVM)(s)
		Expect(s.violation("drain-before-delete").LastSeen).To(And(
			HavePrefix("VM vm-m1 of machine m1 was deleted while Node node-m1 still ran default/late, default/web-0. "),
			HaveSuffix("the Node has been not Ready for only 1m0s.")))
	})
})
