package provider_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/provider"
	"github.com/machinesim/machinesim/reports"
)

func call(op, code string) reports.Entry {
	return reports.Entry{Call: &reports.DriverCall{Op: op, Machine: "worker-1", Code: code}}
}

func change(resource, action string) reports.Entry {
	return reports.Entry{Cloud: &reports.CloudChange{Resource: resource, Action: action, Machine: "worker-1"}}
}

func failedAt(step int, entries ...reports.Entry) reports.Result {
	return reports.Result{
		Verdict: reports.Fail, Record: &reports.Record{Entries: entries},
		Failed: &reports.Failure{Check: reports.CheckExpect, Step: step, Entry: len(entries) - 1},
	}
}

func errored(reason string, entries ...reports.Entry) reports.Result {
	return reports.Result{Verdict: reports.Error, Reason: reason, Record: &reports.Record{Entries: entries}}
}

func andAnInvariant(result reports.Result) reports.Result {
	result.AlsoFailed = []reports.Failure{{Check: "no-leaks"}}
	return result
}

var _ = Describe("a scenario's premise", func() {
	const (
		throttledStatus = "{inject: {fault: throttled, op: status}}"
		idle            = "test.yaml:1: inject throttled (op status) never fired"
		oneCreate       = "{expect: {calls: create, count: 1}}"
		leftover        = "{inject: {fault: partial-create}}, {expect: {cloud: {vms: 0, nics: 1}}}"
	)
	noStatus, create, vm := call("status", "Unimplemented"), call("create", "OK"), change("vm", "created")
	nic, nicGone := change("nic", "created"), change("nic", "deleted")

	DescribeTable("is false, and the scenario skipped",
		func(steps string, result reports.Result, reason string) {
			Expect(provider.SkipIfInapplicable(parse(steps), result)).To(And(
				HaveField("Verdict", reports.Skip), HaveField("Reason", ContainSubstring(reason)), HaveField("Failed", BeNil())))
		},
		Entry("if a fault waits for a method that the driver lacks", throttledStatus, errored(idle, noStatus), "does not implement status"),
		Entry("if only a repeated create can find the VM", oneCreate, failedAt(1, noStatus, vm, create, create), "must repeat create"),
		Entry("if the driver leaves no leftover", leftover, failedAt(2, nic, nicGone), "cleans up"),
	)

	DescribeTable("is no excuse",
		func(steps string, result reports.Result) {
			Expect(provider.SkipIfInapplicable(parse(steps), result)).To(Equal(result))
		},
		Entry("for an idle fault on a method that the driver has", throttledStatus, errored(idle, call("status", "OK"))),
		Entry("for a missing method that is required", "{inject: {fault: throttled, op: list}}",
			errored("test.yaml:1: inject throttled (op list) never fired", call("list", "Unimplemented"))),
		Entry("for an error with a second cause", throttledStatus, errored(idle+"; test.yaml:1: when call delete never fired", noStatus)),
		Entry("for a gap", throttledStatus, errored("the driver asked the cloud for what is not modelled: X", noStatus)),
		Entry("for a second VM", oneCreate, failedAt(1, noStatus, vm, create, vm, create)),
		Entry("for many creates", oneCreate, failedAt(1, noStatus, vm, create, create, create)),
		Entry("for no create", oneCreate, failedAt(1, noStatus)),
		Entry("for a repeated create with a driver that has status", oneCreate, failedAt(1, call("status", "NotFound"), vm, create, create)),
		Entry("for an Unimplemented that the scenario staged", "{inject: {fault: call-error, op: status, code: Unimplemented}}, "+oneCreate,
			failedAt(2, noStatus, vm, create, create)),
		Entry("for a broken invariant", leftover, andAnInvariant(failedAt(2, nic, nicGone))),
		Entry("for half a clean-up", leftover, failedAt(2, nic, change("disk", "created"), nicGone)),
		Entry("for a create that never began", leftover, failedAt(2, noStatus)),
		Entry("for another step", leftover, failedAt(3, nic, nicGone)),
	)
})
