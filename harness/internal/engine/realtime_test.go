package engine

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/reports"
)

var _ = Describe("A verdict on the real clock", func() {
	pass := reports.Result{Verdict: reports.Pass}
	failAt := func(entry int) reports.Result {
		return reports.Result{Verdict: reports.Fail, Reason: "broke", Failed: &reports.Failure{Entry: entry}}
	}
	DescribeTable("is qualified", func(run realRun, result reports.Result, verdict reports.Verdict, reason string) {
		run.world = &world{}
		Expect(run.qualify(result)).To(And(HaveField("Verdict", verdict), HaveField("Reason", reason)))
	},
		Entry("not at all in a sound run", realRun{}, failAt(5), reports.Fail, "broke"),
		Entry("by a note if a controller lapsed", realRun{lapse: "late"}, pass, reports.Pass, "late"),
		Entry("not if a rule broke before the lapse", realRun{lapse: "late", lapsedAt: 6}, failAt(5), reports.Fail, "broke"),
		Entry("as an error if it broke after", realRun{lapse: "late", lapsedAt: 5}, failAt(5), reports.Error, "late, which may be the cause of this: broke"),
	)
})
