package verdict_test

import (
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/verdict"
	"github.com/machinesim/machinesim/reports"
)

var _ = Describe("a verdict", func() {
	type evidence = verdict.Evidence
	broken := []reports.Failure{{Check: "no-leaks", Entry: 5, LastSeen: "a VM"}}
	unmet := &reports.Failure{Check: reports.CheckExpect, Entry: 3, Expected: "it", LastSeen: "not it"}
	slow, died := []error{errors.New("slow")}, errors.New("etcd died")
	lapseAt := func(entry int) *verdict.Lapse { return &verdict.Lapse{What: "late", Entry: entry} }

	DescribeTable("follows from the evidence", func(e evidence, want reports.Verdict, reason string) {
		result := verdict.Of(reports.Result{Verdict: reports.Fail, Reason: "earlier", Failed: unmet}, e)
		Expect(result).To(And(HaveField("Verdict", want), HaveField("Reason", reason)))
		Expect(result.Failed != nil).To(Equal(want == reports.Fail))
	},
		Entry("none", evidence{}, reports.Pass, ""),
		Entry("a broken invariant", evidence{Broken: broken}, reports.Fail, "no-leaks: a VM"),
		Entry("an unmet expectation", evidence{Unmet: unmet}, reports.Fail, "expected it; last seen not it"),
		Entry("a run that proves nothing", evidence{Unproven: slow}, reports.Error, "slow"),
		Entry("a rule that broke before that", evidence{Unproven: slow, Broken: broken}, reports.Fail, "no-leaks: a VM"),
		Entry("a run that cannot be believed", evidence{Untrusted: died, Broken: broken, Inapplicable: "no"}, reports.Error, "etcd died"),
		Entry("a gap in the cloud", evidence{Gaps: []string{"Fly"}, Broken: broken}, reports.Error, "the driver asked the cloud for what is not modelled: Fly"),
		Entry("a false premise", evidence{Inapplicable: "no", Unmet: unmet}, reports.Skip, "no"),
		Entry("a false premise beside a broken invariant", evidence{Inapplicable: "no", Broken: broken}, reports.Fail, "no-leaks: a VM"),
		Entry("a lapse alone", evidence{Lapse: lapseAt(1)}, reports.Pass, "late"),
		Entry("a rule that broke before a lapse", evidence{Lapse: lapseAt(6), Broken: broken}, reports.Fail, "no-leaks: a VM"),
		Entry("one that broke after", evidence{Lapse: lapseAt(5), Broken: broken}, reports.Error, "late, which may be the cause of this: no-leaks: a VM"),
	)

	It("lists the failures in the order in which they came", func() {
		Expect(verdict.Of(reports.Result{}, evidence{Broken: broken, Unmet: unmet}).Failures()).To(Equal([]reports.Failure{*unmet, broken[0]}))
	})
})
