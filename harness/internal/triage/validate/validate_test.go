package validate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/triage/validate"
)

func TestValidate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "validate")
}

func object(apiVersion, kind, metadata, spec, status string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\nspec: {%s}\nstatus: {%s}\n", apiVersion, kind, metadata, spec, status)
}

func mcm(metadata, spec, phase, operation string) string {
	return object("machine.sapcloud.io/v1alpha1", "Machine", "name: m, "+metadata, spec, fmt.Sprintf("currentStatus: {phase: %s}, lastOperation: {%s}", phase, operation))
}

func capi(metadata, spec, status string) string {
	return object("cluster.x-k8s.io/v1beta2", "Machine", metadata, spec, status)
}

func node(metadata, providerID, ready string) string {
	return object("v1", "Node", metadata, fmt.Sprintf("providerID: %q", providerID), `conditions: [{type: Ready, status: "`+ready+`", lastHeartbeatTime: "2030-01-01T12:00:00Z"}]`)
}

const (
	onN    = "labels: {node: n}"
	young  = `creationTimestamp: "2030-01-01T11:55:00Z"`
	old    = `creationTimestamp: "2030-01-01T09:00:00Z"`
	linked = "phase: Running, nodeRef: {name: n}"
)

var (
	readyN   = node("name: n", "aws:///west-1a/i-1", "True")
	stranger = node("name: other", "aws:///west-1a/i-9", "True")
	budget   = object("policy/v1", "PodDisruptionBudget", "name: b, namespace: x", "selector: {matchExpressions: [{key: app, operator: In, values: [a, b]}]}", "disruptionsAllowed: 0")
)

func pod(metadata string) string {
	return object("v1", "Pod", "name: p, labels: {app: b}, "+metadata, "nodeName: n", "")
}

var _ = Describe("Check", func() {
	It("tells the sample's unlinked Nodes from missing ones", func(ctx context.Context) {
		report, err := validate.Check(ctx, validate.Source{Paths: []string{"../../../../fixtures/pastes/unlinked-machines.yaml"}})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Machines).To(HaveExactElements(
			Equal(validate.Machine{Name: "cp-a", Namespace: "default", OK: true, State: validate.Linked, Node: "node-a"}),
			And(HaveField("State", validate.NotLinked), HaveField("Node", "node-b"), HaveField("Problem", ContainSubstring("nodeRef is not set"))),
			And(HaveField("State", validate.NotLinked), HaveField("Node", "old-c"), HaveField("Problem", ContainSubstring("cluster.k8s.io/machine=default/old-c"))),
		))
	})

	DescribeTable("judges the first machine",
		func(ctx context.Context, state validate.State, nodeName, problem string, objects ...string) {
			report, err := validate.Check(ctx, validate.Source{Paths: []string{"-"}, Stdin: strings.NewReader(strings.Join(objects, "---\n"))})
			Expect(err).NotTo(HaveOccurred())
			Expect(report.Machines[0]).To(And(HaveField("State", state), HaveField("Node", nodeName), HaveField("Problem", ContainSubstring(problem))))
			Expect(report.Machines[0].OK).To(Equal(state == validate.Linked || state == validate.Joining || state == validate.Deleting))
		},
		Entry("MCM's spelling of a provider ID", validate.Linked, "n", "", mcm(onN, "providerID: aws:///west-1/i-1", "Running", ""), readyN),
		Entry("another VM", validate.ProviderIDMismatch, "n", "i-2", mcm(onN, "providerID: aws:///west-1/i-2", "Running", ""), readyN),
		Entry("a blanked provider ID", validate.Linked, "n", "", mcm(onN, "providerID: aws:///west-1/i-xxxx", "Running", ""), readyN),
		Entry("Cluster API's exact comparison", validate.ProviderIDMismatch, "n", "west-1a", capi("name: m", "providerID: aws:///west-1/i-1", "phase: Provisioned"), readyN),
		Entry("no label", validate.NotLinked, "n", "label node=n", mcm("", "providerID: aws:///west-1/i-1", "Pending", ""), readyN),
		Entry("a wrong label", validate.NotLinked, "n", "should say n", mcm("labels: {node: x}", "providerID: aws:///west-1/i-1", "Pending", ""), readyN),
		Entry("a Node without a provider ID", validate.NotLinked, "m", "spec.providerID a://1", capi("name: m", "providerID: a://1", ""), node("name: m", "", "True")),
		Entry("a stale nodeRef", validate.NotLinked, "n", "replaced", capi("name: m", "providerID: aws:///west-1a/i-1", "nodeRef: {name: x}"), readyN),
		Entry("a Node that went", validate.NodeMissing, "n", "Node n is missing", capi("name: m", "", linked), stranger),
		Entry("a Node that never came", validate.NodeMissing, "n", "none has joined in 3h", mcm(onN+", "+old, "", "Pending", ""), stranger),
		Entry("a machine's own timeout", validate.Joining, "n", "3h", mcm(onN+", "+old, "creationTimeout: 4h", "Pending", ""), stranger),
		Entry("a young machine", validate.Joining, "", "5m", capi("name: m, "+young, "", "phase: Provisioning"), stranger),
		Entry("a young Node", validate.Joining, "n", "registered", mcm(onN+", "+young, "", "Pending", ""), node("name: n", "", "False")),
		Entry("a silent Node", validate.NodeNotReady, "n", "Unknown", mcm(onN, "", "Unknown", ""), node("name: n", "", "Unknown")),
		Entry("two Machines", validate.DoubleClaim, "n", "also by m2", capi("name: m", "", linked), capi("name: m2", "providerID: aws:///west-1a/i-1", ""), readyN),
		Entry("two Nodes", validate.DoubleClaim, "n", "n and n2", capi("name: m", "providerID: aws:///west-1a/i-1", linked), readyN, node("name: n2", "aws:///west-1a/i-1", "True")),
		Entry("one Machine, dumped twice", validate.Linked, "n", "", capi("name: m", "", linked), capi("name: m", "", linked), readyN),
		Entry("no VM", validate.CreationFailed, "", "ERR_INFRA_RESOURCES_DEPLETED", mcm("", "", "CrashLoopBackOff", "state: Failed, errorCode: ResourceExhausted"), stranger),
		Entry("no Nodes", validate.Unchecked, "n", "kubectl get nodes", mcm(onN, "", "Running", "")),
		Entry("a cut dump", validate.Unchecked, "n", "cut off", mcm(onN, "", "Running", ""), stranger, `{"items": [{"kind": "Node", "metadata": {"na`),
		Entry("another cluster's Nodes", validate.Unchecked, "n", "cluster a", capi("name: m", "clusterName: a", linked), node("name: o, annotations: {cluster.x-k8s.io/cluster-name: b}", "", "True")),
		Entry("tables", validate.NodeNotReady, "n-1", "not Ready", "NAME CLUSTER NODENAME PROVIDERID PHASE AGE VERSION\nm c n-1 a://1 Running 3d v1\nn-1 NotReady <none> 3d v1.34.0\n"),
		Entry("a row with empty cells, not aligned", validate.Joining, "", "4m", "NAME CLUSTER NODENAME PROVIDERID PHASE AGE VERSION\nm-00001 c Provisioning 4m v1\n"),
		Entry("a row without its Node", validate.Unchecked, "", "whole Machine", "m-1 Running 3d\n", readyN),

		Entry("a budget", validate.DeletionBlocked, "n", "budget x/b allows no disruption of pod p", mcm(onN, "", "Terminating", ""), readyN, budget, pod("namespace: x")),
		Entry("another namespace's budget", validate.Deleting, "n", "", mcm(onN, "", "Terminating", ""), readyN, budget, pod("namespace: y")),
		Entry("a budget over a DaemonSet", validate.Deleting, "n", "", mcm(onN, "", "Terminating", ""), readyN, budget, pod("namespace: x, ownerReferences: [{kind: DaemonSet}]")),
		Entry("a budget without any pods", validate.Unchecked, "n", "budget x/b", mcm(onN, "", "Terminating", ""), readyN, budget),
		Entry("a budget's row", validate.Unchecked, "n", "budget b allows", "m-1 Terminating 4h n\nb N/A 0 0 40d\n", pod("namespace: x")),
		Entry("a pod's row", validate.Unchecked, "n", "budget x/b", mcm(onN, "", "Terminating", ""), budget, "NAME READY STATUS RESTARTS AGE NODE\np 1/1 Running 0 3d n\n"),
		Entry("Terminating, and never deleted", validate.DeletionBlocked, "n", "no deletionTimestamp", mcm(onN+", "+young, "", "Terminating", ""), readyN),
		Entry("a suspension", validate.DeletionBlocked, "n", "suspension etcd, whose owner is druid", mcm(onN+", annotations: {suspend-instance-deletion.node.machine.sapcloud.io/etcd: druid}", "", "Terminating", "")),
		Entry("a hook", validate.DeletionBlocked, "", "pre-drain hook a, whose owner is b", capi("name: m, annotations: {pre-drain.delete.hook.machine.cluster.x-k8s.io/a: b}", "", "phase: Deleting")),
		Entry("credentials", validate.DeletionBlocked, "n", "refuses the credentials", mcm(onN, "", "Terminating", "type: Delete, state: Failed, description: AuthFailure")),
		Entry("no reason, for hours", validate.DeletionBlocked, "n", "after 3h", mcm(onN+`, deletionTimestamp: "2030-01-01T09:00:00Z"`, "", "Terminating", ""), readyN),
	)
})
