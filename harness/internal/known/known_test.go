package known_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/machinesim/machinesim/harness/internal/known"
	"github.com/machinesim/machinesim/internal/printable"
)

func TestKnown(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "known")
}

const knownFile = `# Faults of the subject.
- name: a/b
  check: no-crash
  step: 2
  reason: It panics, naïvely.
- {name: a/c, step: 3, saw: count 2, flaky: true}
`

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) string {
	text, _ := unicode.UTF16(order, mark).NewEncoder().String(knownFile)
	return text
}

var _ = Describe("known failures", func() {
	parse := func(text string) (known.Failures, error) {
		return known.Parse("k.yaml", []byte(text))
	}

	DescribeTable("are read as people save them", func(text string) {
		Expect(parse(text)).To(Equal(known.Failures{
			{Name: "a/b", Check: "no-crash", Step: 2, Reason: "It panics, naïvely.", File: "k.yaml", Line: 2},
			{Name: "a/c", Check: "expect", Step: 3, Saw: "count 2", Flaky: true, File: "k.yaml", Line: 6},
		}))
	},
		Entry("plain", knownFile),
		Entry("with a byte-order mark and CRLF", "\ufeff"+strings.ReplaceAll(knownFile, "\n", "\r\n")),
		Entry("in UTF-16", utf16(unicode.LittleEndian, unicode.UseBOM)),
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
		Entry(nil, "- name: a\n  reason: b: c", "k.yaml:2: not valid YAML: mapping values"),
		Entry(nil, "- name: a\n  reason: caf\xe9", "k.yaml:2: this line is not UTF-8 text"),
		Entry("UTF-16 without a mark", utf16(unicode.BigEndian, unicode.IgnoreBOM), "k.yaml:1: this line is not UTF-8 text; save the file as UTF-8"),
		Entry(nil, "- name: a\n  saw:", "k.yaml:2: saw is a part of"),
	)

	It("names what cannot match", func() {
		list, _ := parse(knownFile)
		Expect(list.CheckNames([]string{"a/b", "a/c"}, []string{"no-crash"})).To(Succeed())
		Expect(list.CheckNames([]string{"a/b"}, nil)).To(MatchError(`k.yaml:6: no scenario is named "a/c"`))
		Expect(list.CheckNames(nil, []string{"no-leaks"})).To(MatchError(HavePrefix(`k.yaml:2: unknown check "no-crash"`)))
	})
})

func FuzzParseKnownFailures(f *testing.F) {
	for _, seed := range []string{knownFile, utf16(unicode.LittleEndian, unicode.UseBOM), "- &a {name: a, <<: *a}", "- *x", "---\n---\n- {}"} {
		f.Add([]byte(seed))
	}
	located := regexp.MustCompile(`^k\.yaml:\d+: \S`)
	f.Fuzz(func(t *testing.T, data []byte) {
		list, err := known.Parse("k.yaml", data)
		if err != nil && (!located.MatchString(err.Error()) || printable.Line(err.Error()) != err.Error()) {
			t.Fatalf("the error has no place, or is not printable: %q", err)
		}
		for _, entry := range list {
			if entry.Name == "" || entry.Check == "" || entry.Step < 0 {
				t.Fatalf("accepted %+v", entry)
			}
		}
	})
}
