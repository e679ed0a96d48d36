package engine_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm/controllers"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/reports"
)

var _ = DescribeTable("a drain", func(strict, swapped bool, verdict reports.Verdict) {
	who := controllers.Reference("")
	if start := who.Start; swapped {
		who.Start = func(ctx context.Context, env subject.Environment) error {
			env.Control, env.Target = env.Target, env.Control
			return start(ctx, env)
		}
	}
	job := jobFor(who, smallWorld+`
  - delete: {machine: worker-1}
  - expect: {machine: worker-1, gone: true, within: 5m}`)
	job.StrictViews = strict
	Expect(runJob(job).Verdict).To(Equal(verdict))
},
	Entry("passes under strict views", true, false, reports.Pass),
	Entry("fails under strict views if Control and Target are swapped", true, true, reports.Fail),
	Entry("passes with them swapped otherwise", false, true, reports.Pass),
)
