package paste

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
	"github.com/machinesim/machinesim/internal/mcmkeys"
)

// A draft is for reading, so it has at most this many of anything.
const maxInDraft = 5

func (s *story) expectGone(within time.Duration) {
	s.step("expect: {machine: worker-1, gone: true, within: %s}", short(within))
	s.step("expect: {cloud: {vms: 0}}")
}

func (s *story) tellDrainWithoutNode() {
	s.name, s.rule = "drain-without-node", "A machine whose VM never joined is deleted without waiting for a drain."
	s.seen = "a machine that is being deleted, and has no Node to drain"
	s.assume("its VM was made and never joined the cluster")
	s.step("inject: {fault: never-join}")
	s.step("create: {machine: worker-1}")
	s.step("expect: {machine: worker-1, phase: Pending, within: 1m}")
	s.step("wait: 5m")
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.expectGone(2 * time.Minute)
}

func (s *story) tellDeletionOfUninitialized() {
	s.name, s.rule = "uninitialized-deletion", "A machine whose VM was never initialized can still be deleted."
	s.seen = "a deletion that stops because the driver calls the VM Uninitialized"
	s.assume("initializing the VM failed from the start")
	s.step("inject: {fault: uninitialized}")
	s.step("create: {machine: worker-1}")
	s.step("wait: 2m")
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.expectGone(5 * time.Minute)
}

func (s *story) tellRefusedDeletion() {
	refused := s.readRefusal()
	s.name, s.rule = "deletion-refused", "A machine outlives its VM, so a refused deletion says why, and goes on once the cloud allows it."
	s.seen = "deleting a machine fails with " + refused.String()
	s.assume("the cloud refuses every attempt until somebody removes the cause")
	s.give("machines: [{name: worker-1}]")
	cure := "heal: call-error"
	if refused.Category == classify.Unauthenticated {
		s.assume("the credentials had expired; the driver said %s", quote(refused.message))
		s.step("inject: {fault: credentials-expired}")
		cure = "rotate: credentials"
	} else {
		s.injectRefusal("delete", refused)
	}
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.step("expect: {machine: worker-1, operation: Delete, state: Failed, %swithin: 2m}", refused.facts())
	s.step("expect: {machine: worker-1, phase: Terminating, throughout: 10m}")
	s.step("%s", cure)
	s.expectGone(15 * time.Minute)
}

func (s *story) tellSuspension() {
	s.name, s.rule = "deletion-suspended", "A suspension keeps a machine's VM until its owner lifts it."
	s.seen = "a machine whose deletion is suspended"
	s.needs = "instance-deletion-suspension"
	if slices.ContainsFunc(s.Holds, func(h snapshot.Hold) bool { return h.Kind != snapshot.Suspension }) {
		s.assume("a suspension can stand in for a deletion hook")
	}
	s.assume("the owner lifts it in the end")
	s.give("machines:\n    - name: worker-1\n      annotations:")
	var keys []string
	for i := range min(max(len(s.Holds), 1), maxInDraft) {
		keys = append(keys, fmt.Sprintf(mcmkeys.SuspensionPrefix+"/purpose-%d", i+1))
		s.give("      %s: owner-%d", keys[i], i+1)
	}
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.step(`expect: {machine: worker-1, condition: {type: InstanceDeletionSuspended, status: "True"}, within: 2m}`)
	s.step("expect: {calls: delete, count: 0, throughout: 3h}")
	s.step("annotate: {machine: worker-1, remove: [%s]}", strings.Join(keys, ", "))
	s.expectGone(2 * time.Minute)
}

func (s *story) tellDrainOfDeadNode() {
	s.name, s.rule = "drain-of-dead-node", "A deletion does not wait for pods on a Node that has long been not Ready."
	s.seen = "a machine that is being deleted while its Node is not Ready"
	s.assume("its kubelet had stopped over 5m before the deletion, and left a pod behind")
	s.give("machines: [{name: worker-1}]")
	s.give("workloads: [{name: workload-1, machine: worker-1}]")
	s.step("inject: {fault: kubelet-stops, machine: worker-1}")
	s.step("wait: 7m")
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.expectGone(5 * time.Minute)
}

func (s *story) tellBlockedDrain() {
	s.name, s.rule = "budget-blocks-drain", "A budget holds a machine back until the drain timeout, and no longer."
	s.seen = "a drain that a budget blocks"
	blockades := s.world.Blockades(s.Node)
	if len(blockades) == 0 {
		s.assume("the budget covers one pod on this machine, which the paste does not show")
		blockades = []snapshot.Blockade{{Budget: cmp.Or(looseBudget(s.world), &snapshot.Budget{MinAvailable: "1"}), Pods: []*snapshot.Pod{{OwnerKind: "ReplicaSet"}}}}
	}
	s.assume("only the pods that a budget keeps on this machine matter")
	var workloads, budgets []string
	for i, blockade := range blockades[:min(len(blockades), maxInDraft)] {
		replicas := min(len(blockade.Pods), maxInDraft)
		workloads = append(workloads, fmt.Sprintf("- {name: workload-%d, %sreplicas: %d, machine: worker-1}", i+1, workloadFields(blockade.Pods[0]), replicas))
		budgets = append(budgets, fmt.Sprintf("- {name: budget-%d, workload: workload-%[1]d, %s}", i+1, s.blockingLimit(blockade.Budget, replicas)))
	}
	s.give("machines: [{name: worker-1}]")
	s.give("workloads:\n    %s", strings.Join(workloads, "\n    "))
	s.give("budgets:\n    %s", strings.Join(budgets, "\n    "))
	timeout := s.timeout("drainTimeout", s.DrainTimeout, 2*time.Hour)
	if timeout > 2*time.Hour {
		// The default number of attempts would end the drain first.
		s.settings = append(s.settings, fmt.Sprintf("maxEvictRetries: %d", timeout/(20*time.Second)+1))
	}
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.step("expect: {node: worker-1, cordoned: true, within: 1m}")
	s.step("expect: {workload: workload-1, ready: %d, throughout: %s}", min(len(blockades[0].Pods), maxInDraft), short(timeout-3*time.Minute))
	s.step("expect: {cloud: {vms: 1}}")
	s.expectGone(15 * time.Minute)
}

func (s *story) tellRefusedEviction() {
	s.name, s.rule = "eviction-refused", "A drain whose evictions fail keeps the VM, and goes on once they work."
	s.seen = "a drain whose evictions the API server refuses, though not for a budget"
	s.assume("every eviction fails until somebody removes the cause")
	s.give("machines: [{name: worker-1}]")
	s.give("workloads: [{name: workload-1, machine: worker-1}]")
	s.step("inject: {fault: api-error, resource: pods/eviction}")
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.step("expect: {workload: workload-1, ready: 1, throughout: 5m}")
	s.step("heal: api-error")
	s.expectGone(15 * time.Minute)
}

func workloadFields(pod *snapshot.Pod) string {
	fields := ""
	if pod.OwnerKind == "StatefulSet" {
		fields = "kind: StatefulSet, "
	}
	if pod.Claim {
		fields += "volume: cloud, "
	}
	return fields
}

// blockingLimit is the budget's own limit, if that blocks with this many healthy pods.
func (s *story) blockingLimit(budget *snapshot.Budget, replicas int) string {
	switch {
	case budget.MaxUnavailable == "0" || budget.MaxUnavailable == "0%":
		return "maxUnavailable: 0"
	case budget.MinAvailable == "100%":
		return `minAvailable: "100%"`
	case budget.MinAvailable != strconv.Itoa(replicas):
		s.assume("a budget that needs all of its pods can stand in for one whose other pods were unhealthy or elsewhere")
	}
	return fmt.Sprintf("minAvailable: %d", replicas)
}

func (s *story) tellStuckPod() {
	s.give("machines: [{name: worker-1}]")
	if s.trouble == volumeStuck {
		s.name, s.rule = "volume-stuck", "A volume that does not detach delays a deletion, but does not stop it."
		s.seen = "a deletion that waits for a volume"
		s.assume("one pod has a volume, which never detaches")
		s.give("workloads: [{name: workload-1, kind: StatefulSet, volume: cloud, machine: worker-1}]")
		s.step("inject: {fault: detach-stuck}")
	} else {
		s.name, s.rule = "pod-stuck", "A pod that never finishes terminating delays a deletion, but does not stop it."
		s.seen = "a drain that waits for a pod with a finalizer"
		s.assume("nobody removes the finalizer")
		s.give("workloads: [{name: workload-1, finalizers: [example.com/hold], machine: worker-1}]")
	}
	timeout := s.timeout("drainTimeout", s.DrainTimeout, 2*time.Hour)
	s.step("delete: {machine: worker-1}")
	s.shouldFollow()
	s.expectGone(timeout + 15*time.Minute)
}

func (s *story) tellPlainDeletion() {
	s.name, s.rule = "plain-deletion", "A machine that nothing holds back is drained and deleted within minutes."
	s.seen = "a machine that is being deleted"
	if s.Operation.State == "Failed" {
		s.seen += ", and reports " + quote(fmt.Sprintf("%.300s", s.names.replace(s.world.Redact(s.Operation.Description))))
	}
	s.assume("no fault, since nothing in the paste points to one; the Node, its pods and the budgets would tell more")
	s.give("machines: [{name: worker-1}]")
	s.give("workloads: [{name: workload-1, machine: worker-1}]")
	if s.Forced {
		s.step("delete: {machine: worker-1, force: true}")
	} else {
		s.step("delete: {machine: worker-1}")
	}
	s.shouldFollow()
	s.expectGone(5 * time.Minute)
}
