package reports_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/machinenames"
	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/reports"
)

var renderedFiles = []string{"junit.xml", "summary.md", "report.html"}

func vmOf(machine, id, node string) reports.Entry {
	return at(0, reports.Entry{Cloud: &reports.CloudChange{Action: "created", Resource: "vm", ID: id, Machine: machine, NodeName: node}})
}

var _ = Describe("a failure", func() {
	It("shows the log's telling lines before it, folded, in every rendering", func() {
		result := neverJoined()
		result.Log = "[-5s] E a.go:1] too early\n[5m5s] E a.go:2] no drain of worker-1\n[5m10s] E a.go:2] no drain of worker-1\n"
		for _, letter := range "abcdefghij" {
			result.Log += "[6m0s] I a.go:3] idle " + string(letter) + "\n"
		}
		result.Log += "[8m0s] E a.go:4] too late"
		const telling = "5m5s  E a.go:2] no drain of worker-1, 2 times until 5m10s"
		Expect(render.Text(result)).To(And(ContainSubstring("  log        "+telling), ContainSubstring("idle j"),
			Not(ContainSubstring("idle a")), Not(ContainSubstring("too "))))
		dir := written(reportOf(result))
		for _, name := range renderedFiles {
			Expect(contentOf(dir, name)).To(ContainSubstring(telling), name)
		}
	})

	It("has one name for a machine and its Node, and gives the generated ones once", func() {
		result := failedAfter(at(0, phase("p-x1", "Running")), vmOf("p-x1", "vm-1", "ip-1.internal"),
			at(0, reports.Entry{Node: &reports.NodeState{Name: "ip-1.internal", Ready: "True"}}), at(0, phase("p-x10", "Running")))
		result.Aliases = machinenames.Of(result.Record, func(name string) string { return map[string]string{"p-x1": "p/0"}[name] })
		result.Log = `[0s] E a.go:1] cannot drain "p-x1".`
		Expect(eventLines(result)).To(Equal([]string{"0s machine p/0 Running", "0s cloud vm-1 of p/0 created", "0s node p/0 Ready",
			"0s machine p-x10 Running", `log 0s E a.go:1] cannot drain "p/0".`, "names p/0 is p-x1, Node ip-1.internal, vm-1"}))
		page := contentOf(written(reportOf(result)), "report.html")
		Expect(page).To(ContainSubstring(`<span title="p/0">`))
		Expect(strings.Count(page, "p-x1") - strings.Count(page, "p-x10")).To(Equal(1))
	})

	It("keeps two Nodes of one machine apart, and a name that the scenario gave", func() {
		given := phase("worker-1", "")
		given.Actor = reports.ActorScenario
		record := failedAfter(given, at(0, phase("p-x1", "")), vmOf("p-x1", "vm-1", "ip-1"), vmOf("p-x1", "vm-2", "ip-2")).Record
		Expect(machinenames.Of(record, func(string) string { return "p/0" })).To(Equal(machinenames.Aliases{"p-x1": "p/0"}))
	})

	It("tells writes, exits, caught panics, sets and the teardown", func() {
		caught := at(time.Second, reports.Entry{Crash: &reports.Crash{Message: "boom", Recovered: true}})
		Expect(eventLines(failedAfter(
			at(0, reports.Entry{Write: &reports.SubjectWrite{Verb: reports.Sets, Kind: "Node", Name: "n", Field: "spec.taints", Condition: reports.IfNodeIsLeaving}}),
			at(0, reports.Entry{Write: &reports.SubjectWrite{Verb: reports.Deletes, Kind: "PodDisruptionBudget", Name: "web", Condition: reports.Never}}),
			at(0, reports.Entry{Fault: &reports.FaultChange{Kind: "api-error", Change: "struck"}}),
			at(0, reports.Entry{Exit: &reports.Exit{Message: "no lease"}}), caught, caught,
			at(time.Second, reports.Entry{Class: &reports.ClassState{Name: "small"}}),
			at(time.Second, reports.Entry{Set: &reports.PoolState{Name: "alone", Replicas: 2}}),
			at(time.Second, reports.Entry{Stage: reports.StageTeardown}),
		))).To(Equal([]string{
			"0s api the subject deleted PodDisruptionBudget web", "0s subject exited, and is started again: no lease",
			"1s subject panic, which a handler caught: boom, 2 times", "1s pool set alone wants 2 machines", "1s step tear down: delete all pools and machines",
		}))
	})
})

var _ = It("lists the declared writes in every rendering", func() {
	report := reportOf(neverJoined())
	report.Subject.Writes = []reports.DeclaredWrite{{Kind: "Pod", Field: "create"}, {Kind: "Node", Field: "metadata.labels"}}
	const listed = "Node:metadata.labels, Pod:create"
	Expect(render.Summary(report)).To(ContainSubstring(listed))
	dir := written(report)
	for _, name := range renderedFiles {
		Expect(contentOf(dir, name)).To(ContainSubstring(listed), name)
	}
})
