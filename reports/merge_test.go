package reports_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/shards"
	"github.com/machinesim/machinesim/reports"
)

var _ = Describe("merging", func() {
	names := []string{"a/1", "a/2", "a/3"}
	shard := func(index int) *reports.Report {
		report := reportOf(named(names[index-1]))
		report.Shard, report.WallSeconds = shards.New(index, len(names), names), float64(index)
		return report
	}

	It("joins folders in any order, with their records", func() {
		whole, err := shards.MergeDirs(written(shard(3)), written(shard(1)), written(shard(2)))
		Expect(err).NotTo(HaveOccurred())
		Expect(whole).To(And(HaveField("Shard", BeNil()), HaveField("WallSeconds", 3.0)))
		Expect(whole.Results).To(HaveExactElements(HaveField("Name", "a/1"), HaveField("Name", "a/2"), HaveField("Name", "a/3")))
		Expect(filesUnder(written(whole))).To(ContainElements("records/a/1.json", "records/a/3.json"))
	})

	It("refuses missing shards, and names the folders of a doubled one", func() {
		Expect(shards.Merge(shard(1), shard(3))).Error().To(MatchError("shard 2/3 is missing"))
		Expect(shards.Merge(shard(2))).Error().To(MatchError("shards 1/3, 3/3 are missing"))
		one, again := written(shard(1)), written(shard(1))
		Expect(shards.MergeDirs(one, again, written(shard(2)))).Error().To(MatchError("shard 1/3 is doubled: it is in " + one + " and in " + again))
	})

	DescribeTable("refuses a part", func(change func(*reports.Report), message string) {
		last := shard(3)
		change(last)
		Expect(shards.Merge(shard(1), shard(2), last)).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry("with another seed", func(r *reports.Report) { r.Seed = 2 }, `the seed is "1" in one and "2" in the other`),
		Entry("with another subject", func(r *reports.Report) { r.Subject.Defect = "leaks-nic" }, "the subject"),
		Entry("with other features", func(r *reports.Report) { r.Subject.Features = []string{"x"} }, "features"),
		Entry("with other declared writes", func(r *reports.Report) { r.Subject.Writes = []reports.DeclaredWrite{{Kind: "Pod", Field: "create"}} }, "declared writes"),
		Entry("with strict views", func(r *reports.Report) { r.StrictViews = true }, "--strict-views"),
		Entry("on another clock", func(r *reports.Report) { r.Clock = "real" }, "the clock"),
		Entry("of another split", func(r *reports.Report) { r.Shard.Count = 4 }, "number of shards"),
		Entry("of another selection", func(r *reports.Report) { r.Shard = shards.New(3, 3, []string{"a", "b", "c"}) }, "selection"),
		Entry("with other files", func(r *reports.Report) { r.Shard.Inputs.Files = "x" }, "scenario files"),
		Entry("of another release", func(r *reports.Report) { r.Shard.Inputs.Harness = "v2" }, "version of machinesim"),
		Entry("with more repeats, stored without its inputs", func(r *reports.Report) {
			r.Results = append(r.Results, reports.Result{Name: "a/3", Verdict: reports.Pass, Seed: 2})
		}, "part 1 has 1 result for a/1, and the run has 2"),
		Entry("with a result twice", func(r *reports.Report) { r.Results = append(r.Results, r.Results[0]) }, "doubled result for a/3"),
		Entry("with another shard's result", func(r *reports.Report) { r.Results = append(r.Results, named("a/1")) }, "doubled result for a/1"),
		Entry("with a result that was not selected", func(r *reports.Report) { r.Results[0].Name = "a/4" }, "other scenarios"),
		Entry("that is no shard", func(r *reports.Report) { r.Shard = nil }, "part 3 is a whole run"),
		Entry("that lacks its results", func(r *reports.Report) { r.Results = nil }, "2 of the run's 3 scenarios"),
	)

	It("refuses parts that all lack a repeat", func() {
		parts := []*reports.Report{shard(1), shard(2), shard(3)}
		for _, part := range parts {
			part.Shard.Inputs.Repeat = 2
		}
		Expect(shards.Merge(parts...)).Error().To(MatchError(ContainSubstring("the run has 2")))
	})

	It("carries an interruption over", func() {
		last := shard(3)
		last.Results, last.Interrupted = nil, "Ctrl-C"
		Expect(shards.Merge(shard(1), shard(2), last)).To(And(HaveField("Interrupted", "shard 3: Ctrl-C"), HaveField("ExitCode()", 3)))
	})
})
