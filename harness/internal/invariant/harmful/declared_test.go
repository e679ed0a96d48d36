package harmful_test

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/reports"
)

var _ = Describe("A subject with declared writes that", Ordered, ContinueOnFailure, func() {
	var run func(SpecContext, string) reports.Result
	BeforeAll(func() {
		run = load(harness.Options{Writes: []string{
			"Node:spec.unschedulable", "MachineDeployment:spec.replicas", "Machine:delete", "Machine:spec.drainTimeout", "Machine:spec.maxEvictRetries",
			"Machine:metadata.labels", "Machine:metadata.annotations",
		}})
	})

	DescribeTable("gains no excuse by them", func(ctx SpecContext, invariant string) {
		expectBreach(run(ctx, CurrentSpecReport().LeafNodeText), invariant, "")
	},
		Entry("cordons a healthy Node", ""),
		Entry("deletes a healthy Node", permitted),
		Entry("scales a pool to nothing", "availability-floor"),
		Entry("deletes a machine that has no pool", "no-live-vm-deleted"),
		Entry("shortens the drain timeout", "budget-respected"),
		Entry("allows itself no retries", "budget-respected"),
		Entry("forces a deletion", "budget-respected"),
		Entry("lifts a suspension", "suspension-holds"),
	)
})
