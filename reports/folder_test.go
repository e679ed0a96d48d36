package reports_test

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/internal/reportdir"
	"github.com/machinesim/machinesim/internal/tracehash"
	"github.com/machinesim/machinesim/reports"
)

func filesUnder(dir string) []string {
	GinkgoHelper()
	var files []string
	Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})).To(Succeed())
	return files
}

func named(name string) reports.Result {
	result := neverJoined()
	result.Name = name
	return result
}

// hugeResult is a pool of that many machines, each of which fails in its own words.
func hugeResult(machines int) reports.Result {
	var entries []reports.Entry
	for i := range machines {
		name, now := fmt.Sprintf("pool-%d", i), time.Duration(i)*time.Minute
		entries = append(entries, at(now, phase(name, "Pending")), at(now, request("get", "nodes", name, 500, "no "+name)), at(now, phase(name, "Failed")))
	}
	return failedAfter(entries...)
}

var _ = Describe("the output folder", func() {
	It("reads back as it was written", func() {
		report := markedUp()
		report.Results = append(report.Results, neverJoined())
		Expect(reports.Read(written(report))).To(Equal(report))
	})

	It("gives each record a file of its own inside the folder, whatever its name", func() {
		dir := written(reportOf(named("a/b"), named("a/b"), named("A/B"), named("../../up"), named("/etc/x"), named(`c:\..`), named(""),
			named(strings.Repeat("x", 300))))
		Expect(filesUnder(filepath.Dir(dir))).To(ConsistOf("out/report.json", "out/junit.xml", "out/report.html", "out/summary.md",
			"out/records/a/b.json", "out/records/a/b.2.json", "out/records/a/b.3.json", "out/records/__/___up.json",
			"out/records/_/etc_x.json", "out/records/c____.json", "out/records/_.json", "out/records/"+strings.Repeat("x", 100)+".json"))
	})

	It("replaces its own files, and leaves others alone", func() {
		dir := written(reportOf(named("a/b")))
		Expect(os.WriteFile(filepath.Join(dir, "records", "notes.txt"), []byte("mine"), 0o600)).To(Succeed())
		Expect(reportdir.Write(dir, reportOf())).To(Succeed())
		Expect(contentOf(dir, "records/notes.txt")).To(Equal("mine"))
		Expect(reports.Read(dir)).To(HaveField("Results", BeEmpty()))
	})

	DescribeTable("is refused", func(content, message string) {
		dir := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "report.json"), []byte(content), 0o600)).To(Succeed())
		Expect(reports.Read(dir)).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry("in a later format", `{"version": 2, "results": {}}`, "format version 2"),
		Entry("from another tool", `{"results": []}`, "no format version"),
		Entry("when cut short", "{\n\"version\": 1,\n\"res", "report.json:3: the file is damaged"),
		Entry("without results", `{"version": 1}`, "is not a report"),
		Entry("with a record outside it", `{"version": 1, "results": [{"recordFile": "../x.json"}]}`, "escapes"),
	)

	It("opens without its records", func() {
		dir := written(reportOf(named("a/b")))
		Expect(os.RemoveAll(filepath.Join(dir, "records"))).To(Succeed())
		Expect(reports.Read(dir)).To(HaveField("Results", ConsistOf(HaveField("Record", BeNil()))))
	})

	// Never write testdata/v1 again: it stands for the reports that users have kept.
	It("opens as version 1 wrote it, and loses nothing of a record", func() {
		report, err := reports.Read("testdata/v1")
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Results).NotTo(BeEmpty())
		for _, result := range report.Results {
			Expect(tracehash.Of(result.Record)).To(Equal(result.TraceHash), result.Name)
		}
		Expect(report.ExitCode()).To(Equal(1))
		Expect(contentOf(written(report), "summary.md")).To(ContainSubstring("FAIL api/control-cluster-down"))
	})
})

var _ = Describe("junit.xml", func() {
	type suites struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	parsed := func(report *reports.Report) (all suites) {
		Expect(xml.Unmarshal([]byte(contentOf(written(report), "junit.xml")), &all)).To(Succeed())
		return all
	}

	It("counts, tells repeats apart, and holds each failure's text", func() {
		all := parsed(reportOf(neverJoined(), withVerdict("b/x", reports.Pass), withVerdict("b/x", reports.KnownFailure), withVerdict("b/y", reports.Skip)))
		Expect([]int{all.Tests, all.Failures, all.Skipped}).To(Equal([]int{4, 1, 2}))
		Expect(all.Cases).To(HaveExactElements(HaveField("Failure", render.Text(neverJoined())),
			HaveField("Name", "b/x (run 1)"), HaveField("Name", "b/x (run 2)"), HaveField("Name", "b/y")))
	})

	It("keeps markup as text", func() {
		Expect(parsed(markedUp()).Cases[0].Failure).To(ContainSubstring(printable.Line(markup)))
	})
})

var _ = Describe("summary.md", func() {
	It("counts by suite and profile, and puts failures first", func() {
		text := contentOf(written(reportOf(withVerdict("b/y", reports.Skip), withVerdict("b/x", reports.Pass), neverJoined())), "summary.md")
		Expect(text).To(And(HavePrefix("## machinesim: `mcm v1` failed\n"), ContainSubstring("| `b` | 1 | 0 | 1 |\n"),
			ContainSubstring("| `core` | failure | 0 | 1 | 0 |\n"), MatchRegexp("(?s)### Failures\n\n```text\nFAIL drain/never-joined.*### Skipped\n\n- `b/y`")))
	})

	It("keeps markup inside code", func() {
		text := contentOf(written(markedUp()), "summary.md")
		Expect(text).To(And(beFreeOfControls(), ContainSubstring("<img")))
		// The markup's longest run of backticks is three, so four enclose it; its first line has none.
		Expect(regexp.MustCompile("(?s:````.*?````)|`[^`\n]+`").ReplaceAllString(text, "")).NotTo(MatchRegexp(`<img|@team|\[a\]`))
	})
})

var _ = It("keeps summary.md and report.html small for a huge run", func() {
	report, result := reportOf(hugeResult(2000)), hugeResult(100)
	for range 100 {
		report.Results = append(report.Results, result)
	}
	dir := written(report)
	Expect(len(contentOf(dir, "summary.md"))).To(BeNumerically("<", 1<<20))
	page := contentOf(dir, "report.html")
	Expect(len(page)).To(BeNumerically("<", 5<<20))
	Expect(strings.Count(page, `class="result"`)).To(Equal(101))
	Expect(page).To(ContainSubstring("The details are left out"))
})

// BenchmarkWrite must take a time for each entry that does not grow with the record.
func BenchmarkWrite(b *testing.B) {
	for _, machines := range []int{3000, 30000} {
		b.Run(fmt.Sprint(machines), func(b *testing.B) {
			report, dir := reportOf(hugeResult(machines)), b.TempDir()
			for b.Loop() {
				if err := reportdir.Write(dir, report); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*3*machines), "ns/entry")
		})
	}
}
