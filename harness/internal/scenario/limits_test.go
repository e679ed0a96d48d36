package scenario_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The size of a scenario", func() {
	const (
		gardener   = "apiVersion: machine.sapcloud.io/v1alpha1, "
		apps       = "apiVersion: apps/v1, "
		batch      = "apiVersion: batch/v1, "
		named      = ", metadata: {name: more}, "
		autoscaler = "apply: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler" + named
		rollout    = "rollout: {pool: pool-a}"
	)
	// The world has 3 machines, 2 of them in pool-a, and the 1 pod of web.
	DescribeTable("is accepted at its limit, and refused at the step that passes it", func(what string, most int, steps ...string) {
		with := func(number int) string { return strings.ReplaceAll(withSteps(steps...), "$N", fmt.Sprint(number)) }
		mustParse(with(most))
		Expect(problemsOf(with(most + 1))).To(ConsistOf(And(
			HaveField("Line", 9+len(steps)), HaveField("Cause", ContainSubstring(what+" that a scenario may have")))))
	},
		Entry("a second pool", "10,000 machines", 9997, "create: {pool: b, replicas: $N}"),
		Entry("a machine", "machines", 9996, "create: {pool: b, replicas: $N}", "create: {machine: c}"),
		Entry("a stray VM", "machines", 9996, "create: {pool: b, replicas: $N}", "create: {vm: c}"),
		Entry("scaling", "machines", 9999, "scale: {pool: pool-a, replicas: 9000}", "scale: {pool: pool-a, replicas: 0}", "scale: {pool: pool-a, replicas: $N}"),
		Entry("a trigger's step", "machines", 9999, "when: {call: create, do: [{when: {call: delete, do: [{scale: {pool: pool-a, replicas: $N}}]}}]}"),
		Entry("the default surge", "machines", 9998, "scale: {pool: pool-a, replicas: $N}", rollout),
		Entry("a surge", "machines", 3997, "create: {pool: b, replicas: 6000, maxSurge: $N}", "rollout: {pool: b}"),
		Entry("a surge in percent", "machines", 66, "create: {pool: b, replicas: 6000, maxSurge: $N%}", "rollout: {pool: b}"),
		Entry("a surge far over the replicas", "machines", 4998, "create: {pool: b, replicas: $N, maxSurge: 2000000000%}", "rollout: {pool: b}"),
		Entry("a patched surge and template", "machines", 3999, "scale: {pool: pool-a, replicas: 6000}",
			"patch: {pool: pool-a, merge: {spec: {strategy: {rollingUpdate: {maxSurge: $N}}, template: {spec: {class: {name: worker-1}}}}}}"),
		Entry("a patch", "machines", 9999, "patch: {pool: pool-a, merge: {spec: {replicas: $N}}}"),
		Entry("a patch of the scale", "machines", 9999, "patch: {object: machinedeployments/pool-a, subresource: scale, merge: {spec: {replicas: $N}}}"),
		Entry("a manifest over a pool", "machines", 9999, "apply: {"+gardener+"kind: MachineDeployment, metadata: {name: pool-a}, spec: {replicas: $N}}"),
		Entry("a namesake in another namespace", "machines", 9997,
			"apply: {"+gardener+"kind: MachineDeployment, metadata: {name: pool-a, namespace: b}, spec: {replicas: $N}}"),
		Entry("a MachineSet, beside one of less than none", "machines", 9997,
			"apply: {"+gardener+"kind: MachineSet, metadata: {name: less}, spec: {replicas: -5}}", "apply: {"+gardener+"kind: MachineSet"+named+"spec: {replicas: $N}}"),
		Entry("an autoscaler", "machines", 9999, autoscaler+"spec: {scaleTargetRef: {kind: MachineDeployment, name: pool-a}, maxReplicas: 2}}",
			"patch: {object: HorizontalPodAutoscaler/more, merge: {spec: {maxReplicas: $N}}}"),

		Entry("a second workload", "150,000 pods", 149999, "create: {workload: b, kind: Pod, replicas: $N}"),
		Entry("a patched workload", "pods", 150000, "patch: {workload: web, merge: {spec: {replicas: $N}}}"),
		Entry("a workload's rollout", "pods", 120000, "patch: {workload: web, merge: {spec: {replicas: $N, template: {metadata: {labels: {a: b}}}}}}"),
		Entry("a StatefulSet", "pods", 149999, "apply: {"+apps+"kind: StatefulSet"+named+"spec: {replicas: $N}}"),
		Entry("a ReplicaSet", "pods", 149999, "apply: {"+apps+"kind: ReplicaSet"+named+"spec: {replicas: $N}}"),
		Entry("a Job", "pods", 149999, "apply: {"+batch+"kind: Job"+named+"spec: {parallelism: $N}}"),
		Entry("a CronJob", "pods", 149999, "apply: {"+batch+"kind: CronJob"+named+"spec: {jobTemplate: {spec: {parallelism: $N}}}}"),
		Entry("DaemonSets, as the Nodes grow", "pods", 4998, "create: {workload: b, replicas: 139999}", "create: {workload: c, kind: DaemonSet}",
			"apply: {"+apps+"kind: DaemonSet"+named+"spec: {}}", "apply: {apiVersion: v1, kind: Node"+named+"spec: {}}", "scale: {pool: pool-a, replicas: $N}"),
	)

	It("adds up the given lists", func() {
		text := header + "given:\n  pools:\n    - {name: a, replicas: 5000}\n    - {name: b, replicas: 5000}\n" +
			"  objects:\n    - {" + gardener + "kind: Machine" + named + "spec: {}}\n" + someSteps
		Expect(problemsOf(text)).To(MatchError("case.yaml:9: this brings the machines to 10001, more than the 10,000 machines that a scenario may have"))
	})

	It("may be each maximum at once", func() {
		mustParse(withKey("settings: {workers: 1000}\ngiven: {pools: [{name: a, replicas: 10000, maxSurge: 100%}], workloads: [{name: a, replicas: 150000}]}"))
	})

	DescribeTable("cannot overflow", func(number string) {
		Expect(problemsOf(withSteps("patch: {workload: web, subresource: scale, merge: {spec: {replicas: " + number + "}}}"))).To(
			ConsistOf(HaveField("Cause", ContainSubstring("150,000 pods"))))
	}, Entry(nil, "4294967297"), Entry(nil, "9223372036854775807"), Entry(nil, "18446744073709551617"), Entry(nil, "1e300"), Entry(nil, "0xfffff"))

	It("has at most 1,000 restarts, those of triggers included", func() {
		restarts := strings.Repeat("  - restart: controller\n", 1000)
		mustParse(world + restarts + anExpectation)
		Expect(problemsOf(world + restarts + "  - when: {call: list, do: [{restart: controller}]}\n" + anExpectation)).To(
			ConsistOf(And(HaveField("Line", 1010), HaveField("Cause", ContainSubstring("1,000 restarts")))))
	})

	It("has no quantity of a billion digits", func() {
		Expect(problemsOf(withSteps(`patch: {node: worker-1, subresource: status, merge: {status: {capacity: {cpu: "1e-999"}}}}`))).To(
			ConsistOf(HaveField("Cause", ContainSubstring("exponent"))))
	})
})
