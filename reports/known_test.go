package reports_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/machinesim/machinesim/reports"
)

const knownFile = `# Faults of the subject.
- name: a/b
  check: no-crash
  step: 2
  reason: It panics, naïvely.
- {name: a/c, step: 3, flaky: true}
`

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) string {
	text, _ := unicode.UTF16(order, mark).NewEncoder().String(knownFile)
	return text
}

var _ = Describe("known failures", func() {
	parse := func(text string) (reports.KnownFailures, error) {
		return reports.ParseKnownFailures("k.yaml", []byte(text))
	}

	DescribeTable("are read as people save them", func(text string) {
		Expect(parse(text)).To(Equal(reports.KnownFailures{
			{Name: "a/b", Check: "no-crash", Step: 2, Reason: "It panics, naïvely.", File: "k.yaml", Line: 2},
			{Name: "a/c", Check: "expect", Step: 3, Flaky: true, File: "k.yaml", Line: 6},
		}))
	},
		Entry("plain", knownFile),
		Entry("with a byte-order mark and CRLF", "\ufeff"+strings.ReplaceAll(knownFile, "\n", "\r\n")),
		Entry("in UTF-16", utf16(unicode.LittleEndian, unicode.UseBOM)),
		Entry("in UTF-16 without a mark", utf16(unicode.BigEndian, unicode.IgnoreBOM)),
		Entry("with a document marker", "--- "+knownFile),
	)

	It("may be empty, JSON, or use anchors", func() {
		Expect(parse("# none\n")).To(BeEmpty())
		Expect(parse("---\n")).To(BeEmpty())
		Expect(parse(`[{"name": "a/b", "step": 1}]`)).To(HaveLen(1))
		Expect(parse("- &e {name: a, reason: &r why}\n- {<<: *e, name: b}\n- {name: c, reason: *r}")).To(HaveEach(HaveField("Reason", "why")))
	})

	DescribeTable("are refused with the line and the cause", func(text, message string) {
		Expect(parse(text)).Error().To(MatchError(HavePrefix(message)))
	},
		Entry(nil, "name: a", "k.yaml:1: known failures are a list"),
		Entry(nil, "- name: a\n- a/b", "k.yaml:2: an entry is a map"),
		Entry(nil, "- name: a\n  stpe: 1", `k.yaml:2: unknown key "stpe"`),
		Entry(nil, "- name: a\n  step: six", `k.yaml:2: step is a step's number, not "six"`),
		Entry(nil, "- name: a\n  flaky: often", "k.yaml:2: flaky is true or false"),
		Entry(nil, "- name: [a]", "k.yaml:1: name takes one value"),
		Entry(nil, "- step: 1", "k.yaml:1: the entry needs a name"),
		Entry(nil, "- name: a\n  name: b", `k.yaml:2: mapping key "name" already defined`),
		Entry(nil, "- name: a\n- name: a", "k.yaml:2: this entry repeats the one at line 1"),
		Entry(nil, "- name: a\n  reason: b: c", "k.yaml:2: mapping values"),
		Entry(nil, "- name: a\n  reason: caf\xe9", "k.yaml:2: this line is not text"),
	)

	It("names what cannot match", func() {
		known, _ := parse(knownFile)
		Expect(known.CheckNames([]string{"a/b", "a/c"}, []string{"no-crash"})).To(Succeed())
		Expect(known.CheckNames([]string{"a/b"}, nil)).To(MatchError(`k.yaml:6: no scenario is named "a/c"`))
		Expect(known.CheckNames(nil, []string{"no-leaks"})).To(MatchError(HavePrefix(`k.yaml:2: unknown check "no-crash"`)))
	})

	const one, two = "- {name: s, step: 2}\n", "- {name: s, step: 2}\n- {name: s, check: no-leaks, step: 5"
	expect2, leak5 := reports.Failure{Check: "expect", Step: 2}, reports.Failure{Check: "no-leaks", Step: 5}
	DescribeTable("are applied", func(list string, from, to reports.Verdict, code int, failures ...reports.Failure) {
		known, err := parse(list)
		Expect(err).NotTo(HaveOccurred())
		result := withVerdict("s", from)
		if len(failures) > 0 {
			result.Failed, result.AlsoFailed = &failures[0], failures[1:]
		}
		result = known.Apply(result)
		Expect(result.Verdict).To(Equal(to))
		Expect(reportOf(result, withVerdict("other", reports.Pass)).ExitCode()).To(Equal(code))
	},
		Entry("to the same check and step", one, reports.Fail, reports.KnownFailure, 0, expect2),
		Entry("to a warning", one, reports.Warn, reports.KnownFailure, 0, expect2),
		Entry("not to another step", one, reports.Fail, reports.Fail, 1, reports.Failure{Check: "expect", Step: 3}),
		Entry("not to another check", one, reports.Fail, reports.Fail, 1, reports.Failure{Check: "no-crash", Step: 2}),
		Entry("not to another scenario", "- {name: t, step: 2}", reports.Fail, reports.Fail, 1, expect2),
		Entry("not if something else fails too", one, reports.Fail, reports.Fail, 1, expect2, leak5),
		Entry("if that is listed too", two+"}", reports.Fail, reports.KnownFailure, 0, expect2, leak5),
		Entry("with one entry too many", two+"}", reports.Fail, reports.KnownFailure, 1, expect2),
		Entry("with one too many that is flaky", two+", flaky: true}", reports.Fail, reports.KnownFailure, 0, expect2),
		Entry("to a pass, which fails the run", one, reports.Pass, reports.Pass, 1),
		Entry("to a flaky pass", "- {name: s, flaky: true}", reports.Pass, reports.Pass, 0),
		Entry("not to a skip", one, reports.Skip, reports.Skip, 0),
		Entry("not to an error", one, reports.Error, reports.Error, 3, expect2),
		Entry("not to a failure without a place", one, reports.Fail, reports.Fail, 1),
	)
})

func FuzzParseKnownFailures(f *testing.F) {
	for _, seed := range []string{knownFile, utf16(unicode.LittleEndian, unicode.UseBOM), "- &a {name: a, <<: *a}", "- *x", "---\n---\n- {}"} {
		f.Add([]byte(seed))
	}
	located := regexp.MustCompile(`^k\.yaml:\d+: \S`)
	f.Fuzz(func(t *testing.T, data []byte) {
		known, err := reports.ParseKnownFailures("k.yaml", data)
		if err != nil && (!located.MatchString(err.Error()) || reports.Printable(err.Error()) != err.Error()) {
			t.Fatalf("the error has no place, or is not printable: %q", err)
		}
		for _, entry := range known {
			if entry.Name == "" || entry.Check == "" || entry.Step < 0 {
				t.Fatalf("accepted %+v", entry)
			}
		}
	})
}
