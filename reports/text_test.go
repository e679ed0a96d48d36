package reports_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/property"
	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/internal/tracehash"
	"github.com/machinesim/machinesim/reports"
)

// eventLines returns the timeline of a failure's text, with single spaces.
func eventLines(result reports.Result) []string {
	var lines []string
	for _, line := range strings.Split(strings.TrimSpace(render.Text(result)), "\n")[3:] {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

// refusals has one refused request a second, named by each letter.
func refusals(letters string) reports.Result {
	var entries []reports.Entry
	for i, letter := range letters {
		entries = append(entries, at(time.Duration(i)*time.Second, request("get", "nodes", string(letter), 500, "")))
	}
	return failedAfter(entries...)
}

var _ = Describe("a failure's text", func() {
	It("gives the rule, what was expected and seen, the story without its noise, and the replay", func() {
		Expect(render.Text(neverJoined())).To(Equal(`FAIL drain/never-joined   scenarios/drain/never-joined.yaml:11
  A machine whose VM never joined is deleted.
  expected   machine worker-1 gone within 2m
  last seen  Terminating
     0s  cloud    create worker-1 -> vm-1 (never-join)
   5m0s  step     delete worker-1
   5m0s  machine  worker-1 Terminating
   5m0s  step     expect machine worker-1 gone within 2m
   5m5s  api      get node "" -> refused (400): no name, 24 times until 7m0s
  replay     machinesim run --focus drain/never-joined --seed 1
`))
	})

	It("does not blame a driver call for an API fault of the same instant", func() {
		Expect(eventLines(failedAfter(
			at(0, reports.Entry{Fault: &reports.FaultChange{Kind: "stale-watch", Change: "fired"}}),
			at(0, reports.Entry{Call: &reports.DriverCall{Op: "list", Code: "OK"}}),
		))).To(And(ContainElement("0s fault stale-watch fired"), Not(ContainElement(ContainSubstring("(stale-watch)")))))
	})

	DescribeTable("folds", func(letters string, want ...string) {
		got := strings.NewReplacer("api get node ", "", " -> refused (500)", "").Replace(strings.Join(eventLines(refusals(letters)), "|"))
		Expect(strings.Split(got, "|")).To(Equal(want))
	},
		Entry("a repeat", "aab", "0s a, 2 times until 1s", "2s b"),
		Entry("a cycle", "ababab", "0s a, 3 times until 4s", "1s b, 3 times until 5s"),
		Entry("a cycle of repeats", "aabaabaab", "0s a, 6 times until 7s", "2s b, 3 times until 8s"),
		Entry("a cycle whose order varies", "abccabbca", "0s a, 3 times until 8s", "1s b, 3 times until 6s", "2s c, 3 times until 7s"),
		Entry("nothing across a single event", "aaxaa", "0s a, 2 times until 1s", "2s x", "3s a, 2 times until 4s"),
		Entry("nothing that only comes back", "abab", "0s a", "1s b", "2s a", "3s b"),
	)

	It("keeps states in order that come back without looping", func() {
		var entries []reports.Entry
		for i, name := range []string{"Running", "Unknown", "Running", "Unknown", "Running"} {
			entries = append(entries, at(time.Duration(i)*time.Second, phase("m", name)))
		}
		Expect(eventLines(failedAfter(entries...))).To(HaveLen(5))
	})

	It("counts every event once, however it folds", func() {
		times := regexp.MustCompile(`(\d+) times`)
		property.Check(GinkgoT(), func(t *rapid.T) {
			letters, total := rapid.StringMatching(`[abcd]{1,30}`).Draw(t, "letters"), 0
			for _, line := range eventLines(refusals(letters)) {
				count := 1
				if match := times.FindStringSubmatch(line); match != nil {
					count, _ = strconv.Atoi(match[1])
				}
				total += count
			}
			NewWithT(t).Expect(total).To(Equal(len(letters)))
		})
	})

	It("stays short for a huge record, and keeps the steps, the machine at fault and the end", func() {
		entries := []reports.Entry{at(0, step(1, "rollout", "pool"))}
		for i := range 5000 {
			entries = append(entries, at(time.Second, phase(fmt.Sprintf("m-%d", i), "Pending"+strings.Repeat("x", 500))))
		}
		result := failedAfter(entries...)
		result.Failed.LastSeen = "m-77 is Pending"
		Expect(len(render.Text(result))).To(BeNumerically("<", 12000))
		Expect(eventLines(result)).To(ContainElements("0s step rollout pool", "... (77 lines left out)",
			ContainSubstring(" m-77 "), ContainSubstring(" m-4999 ")))
	})

	It("leaves out a machine's progress within a phase before anything else", func() {
		entries := []reports.Entry{at(0, phase("m", "")), at(0, phase("m", "")), at(0, phase("m", "Terminating"))}
		for i := range 99 {
			entries = append(entries, at(0, reports.Entry{Machine: &reports.MachineState{Name: "m", Phase: "Terminating", Description: fmt.Sprint(i)}}))
		}
		Expect(eventLines(failedAfter(entries...))[:3]).To(HaveExactElements("0s machine m created", "0s machine m Terminating", HaveSuffix("left out)")))
	})

	It("counts the failures that it has no room for", func() {
		result := failedAfter()
		result.AlsoFailed = make([]reports.Failure, 20)
		Expect(render.Text(result)).To(HaveSuffix("  also       17 more, in report.json\n"))
	})

	It("tells what a failed call left behind", func() {
		Expect(eventLines(failedAfter(
			at(0, reports.Entry{Cloud: &reports.CloudChange{Action: "created", Resource: "nic", ID: "nic-1", Machine: "m"}}),
			at(0, reports.Entry{Call: &reports.DriverCall{Op: "create", Machine: "m", Code: "Internal", Message: "no"}}),
		))).To(ConsistOf("0s cloud create m -> Internal: no (made nic-1)"))
	})

	It("shows the stack of a crash, from where it was raised", func() {
		result := failedAfter(at(0, reports.Entry{Crash: &reports.Crash{Message: "boom", Stack: "goroutine 7:\nrecovered()\n\tworker.go:1\npanic({0x1})\n\tpanic.go:2\nmain.create()\n\tmachine.go:12"}}))
		Expect(render.Text(result)).To(HaveSuffix("subject  panic: boom\n  stack      main.create()\n                 machine.go:12\n"))
	})

	It("shows a contract check's effect and exchanges, and keeps the one with the fault", func() {
		result := reports.Result{Name: "contract/x", Verdict: reports.Warn, Consequence: "MCM retries.", Failed: &reports.Failure{Check: "expect"}}
		result.Exchanges = append([]reports.Exchange{{Method: "POST", URL: "/run", Status: 503, Response: "<e>\n busy</e>", Fault: "throttled"}},
			make([]reports.Exchange, 20)...)
		Expect(render.Text(result)).To(And(HavePrefix("WARN contract/x\n"), ContainSubstring("  effect     MCM retries.\n"),
			ContainSubstring("  http       POST /run -> 503 (throttled)\n             < <e> busy</e>\n")))
	})

	It("lets no control character through, and no text pass for a result", func() {
		report := markedUp()
		for _, result := range report.Results {
			Expect(render.Text(result) + render.Line(result) + render.Summary(report)).To(beFreeOfControls())
			Expect(render.Line(result)).NotTo(ContainSubstring("\n"))
			Expect(strings.TrimSpace(render.Text(result))).NotTo(MatchRegexp(`\n\S`))
		}
	})
})

var _ = Describe("Printable", func() {
	It("escapes what a terminal would act on, and keeps the rest", func() {
		Expect(printable.Line("é 日本\x1b[2J\r\n\xff\u009b\u202e")).To(Equal(`é 日本\x1b[2J\r\n\xff\u009b\u202e`))
		Expect(printable.Lines("a\r\n\tb\rc")).To(Equal("a\n\tb\\rc"))
	})

	It("gives valid text that needs no second pass, for any bytes", func() {
		property.Check(GinkgoT(), func(t *rapid.T) {
			safe := printable.Line(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
			NewWithT(t).Expect(safe).To(And(beFreeOfControls(), Satisfy(utf8.ValidString), Equal(printable.Line(safe))))
		})
	})
})

var _ = DescribeTable("an entry in words", func(entry reports.Entry, lane, words string) {
	result := failedAfter(at(0, entry))
	// A breach shows even an entry that is otherwise left out.
	result.Failed.Check = "an-invariant"
	Expect(eventLines(result)).To(ConsistOf("0s " + lane + " " + words))
	Expect(render.Words(entry)).To(Equal(words))
},
	Entry(nil, request("create", "pods/eviction", "web-0", 429, "budget"), "pod", "evict pod web-0 -> refused (429): budget"),
	Entry(nil, request("update", "machineclasses/status", "c", 200, ""), "api", "update machineclass c status -> OK"),
	Entry(nil, request("list", "nodes", "", 0, ""), "api", "list nodes -> no answer"),
	Entry(nil, reports.Entry{Node: &reports.NodeState{Name: "n", Ready: "Unknown", Cordoned: true}}, "node", "n not Ready (Unknown), cordoned"),
	Entry(nil, reports.Entry{Pod: &reports.PodState{Namespace: "ns", Name: "p", Gone: true}}, "pod", "ns/p gone"),
	Entry(nil, reports.Entry{Pool: &reports.PoolState{Name: "p", Replicas: 3, Ready: 2}}, "pool", "p 2 of 3 ready, 0 updated"),
	Entry(nil, reports.Entry{Cloud: &reports.CloudChange{Action: "vanished", Resource: "vm", ID: "i-1", Machine: "m"}}, "cloud", "vm i-1 of m vanished"),
)

var _ = Describe("the trace hash", func() {
	hashOf := func(entries ...reports.Entry) string { return tracehash.Of(&reports.Record{Entries: entries}) }
	a, b := phase("a", "Running"), phase("b", "Running")

	It("covers order, times and content, but not the date of the start", func() {
		base := hashOf(at(0, a), at(time.Second, b))
		Expect(hashOf(at(time.Hour, a), at(time.Hour+time.Second, b))).To(Equal(base))
		Expect([]string{hashOf(at(0, b), at(time.Second, a)), hashOf(at(0, a), at(2*time.Second, b)), hashOf(at(0, a), at(time.Second, a))}).
			NotTo(ContainElement(base))
	})

	DescribeTable("messages", func(format string, one, other any, same bool) {
		first := request("get", "pods", "p", 409, fmt.Sprintf(format, one))
		alike := hashOf(first) == hashOf(request("get", "pods", "p", 409, fmt.Sprintf(format, other)))
		Expect(alike).To(Equal(same))
		Expect(first.Request.Message).To(Equal(fmt.Sprintf(format, one)), "the record must not change")
	},
		Entry(nil, "UID in precondition: %s", "0a1b2c3d-1111-2222-3333-444455556666", "ffffffff-1111-2222-3333-444455556666", true),
		Entry(nil, "StorageError: invalid object, ResourceVersion: %d, AdditionalErrorMsg", 7, 912, true),
		Entry(nil, "the ResourceVersion in the precondition (%[1]d) does not match the ResourceVersion in record (%[1]d1)", 7, 912, true),
		Entry(nil, "too old resource version: %[1]d (%[1]d1)", 7, 912, true),
		Entry(nil, "Post http://127.0.0.1:%d/", 4001, 4002, true),
		Entry(nil, "needs %d healthy pods", 1, 2, false),
	)
})

var _ = Describe("a report", func() {
	fixed := reports.Result{Verdict: reports.Pass, UnexpectedPass: "listed"}
	DescribeTable("has an exit code, and junit.xml agrees", func(code int, change func(*reports.Report), verdicts ...reports.Verdict) {
		report := reportOf()
		for _, verdict := range verdicts {
			report.Results = append(report.Results, withVerdict("a/b", verdict))
		}
		if change != nil {
			change(report)
		}
		Expect(report.ExitCode()).To(Equal(code))
		Expect(regexp.MustCompile(`<(failure|error) `).MatchString(contentOf(written(report), "junit.xml"))).To(Equal(code != 0))
	},
		Entry("all well", 0, nil, reports.Pass, reports.Skip, reports.KnownFailure, reports.Warn),
		Entry("no results", 3, nil),
		Entry("only skips", 3, nil, reports.Skip, reports.Skip),
		Entry("only skips, in a shard", 0, func(r *reports.Report) { r.Shard = &reports.Shard{Index: 1, Count: 2} }, reports.Skip),
		Entry("only skips, in the only shard", 3, func(r *reports.Report) { r.Shard = &reports.Shard{Index: 1, Count: 1} }, reports.Skip),
		Entry("skips and a known failure", 0, nil, reports.Skip, reports.KnownFailure),
		Entry("a failure", 1, nil, reports.Fail, reports.Pass),
		Entry("an error beside a failure", 3, nil, reports.Error, reports.Fail),
		Entry("no verdict", 3, nil, reports.Verdict("")),
		Entry("a skip that must not be", 1, func(r *reports.Report) { r.FailOnSkip = true }, reports.Skip),
		Entry("a known failure that passed", 1, func(r *reports.Report) { r.Results = append(r.Results, fixed) }),
		Entry("an interruption", 3, func(r *reports.Report) { r.Interrupted = "Ctrl-C" }, reports.Pass),
	)

	It("sums up", func() {
		report := reportOf(reports.Result{Name: "a/ok", Verdict: reports.Pass, VirtualSeconds: 421}, withVerdict("a/bad", reports.Fail), withVerdict("a/s", reports.Skip))
		report.WallSeconds = 1.5
		Expect(render.Summary(report)).To(Equal("  fail: a/bad\nmcm v1: 1 passed, 1 failed, 1 skipped; 7m1s of scenario time in 1.5s (envtest, virtual clock, seed 1)\n"))
	})
})
