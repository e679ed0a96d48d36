package reports_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/internal/reportdir"
	"github.com/machinesim/machinesim/internal/shards"
	"github.com/machinesim/machinesim/reports"
)

var verdictFiles = []string{"report.json", "junit.xml", "summary.md", "report.html"}

func passed(name string) *reports.Report {
	result := named(name)
	result.Verdict, result.Failed = reports.Pass, nil
	return reportOf(result)
}

func save(dir, name, text string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
}

// Never write testdata/v1-shards again: its files have no seal, like those that users have kept.
func unsealed(shard string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	Expect(os.CopyFS(dir, os.DirFS("testdata/v1-shards/"+shard))).To(Succeed())
	return dir
}

var _ = Describe("a user's file", func() {
	const scenario = "test/impossible"
	for _, name := range append(verdictFiles, "records/"+scenario+".json") {
		DescribeTable("at "+name+" is refused, and no verdict is left beside it", func(folder func() string, edit func(string) string) {
			dir := folder()
			mine := edit(contentOf(dir, name))
			save(dir, name, mine)
			Expect(reportdir.Write(dir, passed(scenario))).To(MatchError(HavePrefix(filepath.Join(dir, name) + ": machinesim did not write it")))
			Expect(contentOf(dir, name)).To(Equal(mine))
			Expect(filesUnder(dir)).To(HaveEach(Or(Equal(name), HavePrefix("records/"))))
		},
			Entry("of their own", func() string { return written(passed(scenario)) }, func(string) string { return "" }),
			Entry("with a letter changed", func() string { return written(passed(scenario)) },
				func(text string) string { return text[:len(text)/2] + "~" + text[len(text)/2+1:] }),
			Entry("with a note added", func() string { return written(passed(scenario)) }, func(text string) string { return text + "Mine.\n" }),
			Entry("with a note added, and no seal", func() string { return unsealed("2") }, func(text string) string { return text + "Mine.\n" }),
		)

		It("at "+name+" that appears during the run stays, and the other reports say so", func() {
			dir := GinkgoT().TempDir()
			output, err := reportdir.Claim(dir, scenario)
			Expect(err).NotTo(HaveOccurred())
			save(dir, name, "mine")
			Expect(output.Write(passed(scenario))).To(MatchError(ContainSubstring("did not write it")))
			Expect(contentOf(dir, name)).To(Equal("mine"))
			Expect(filesUnder(dir)).To(HaveLen(5))
			for _, other := range verdictFiles {
				Expect(contentOf(dir, other)).To(Or(Equal("mine"), ContainSubstring("did not write it")))
			}
			if name != "report.json" {
				Expect(reports.Read(dir)).To(HaveField("ExitCode()", 3))
			}
		})
	}

	DescribeTable("that is a link is refused, wherever it leads", func(name, target string) {
		dir := GinkgoT().TempDir()
		Expect(reportdir.Write(filepath.Join(dir, "other"), passed(scenario))).To(Succeed())
		Expect(os.Symlink(target, filepath.Join(dir, name))).To(Succeed())
		Expect(reportdir.Write(dir, passed(scenario))).To(MatchError(ContainSubstring("did not write it")))
		Expect(os.Readlink(filepath.Join(dir, name))).To(Equal(target))
	}, Entry(nil, "summary.md", "other/summary.md"), Entry(nil, "junit.xml", "nowhere"), Entry(nil, "records", "other/records"))

	It("that is a copy of a record under another's name is refused", func() {
		for _, dir := range []string{written(passed(scenario)), unsealed("2")} {
			save(dir, "records/a/b.json", contentOf(dir, "records/"+scenario+".json"))
			Expect(reportdir.Write(dir, passed("a/b"))).To(MatchError(ContainSubstring("did not write it")))
		}
	})
})

var _ = Describe("a claimed folder", func() {
	It("has no verdict, and takes no other run until it is written", func() {
		dir := written(passed("a/b"))
		output, err := reportdir.Claim(dir)
		Expect(err).NotTo(HaveOccurred())
		Expect(filesUnder(dir)).To(ConsistOf("records/a/b.json"))
		Expect(reportdir.Write(dir+"/.", passed("a/b"))).To(MatchError(ContainSubstring("in use by another run")))
		Expect(output.Write(passed("a/b"))).To(Succeed())
		Expect(reportdir.Write(dir, passed("a/b"))).To(Succeed())
	})

	It("is made again if it was removed meanwhile", func() {
		dir := filepath.Join(GinkgoT().TempDir(), "out")
		output, err := reportdir.Claim(dir)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Remove(dir)).To(Succeed())
		Expect(output.Write(passed("a/b"))).To(Succeed())
		Expect(filesUnder(dir)).To(HaveLen(5))
	})
})

var _ = It("merges folders that have no seals, gives them their results, and writes over them", func() {
	first, second := unsealed("1"), unsealed("2")
	Expect(reports.Read(first)).To(HaveField("Profiles()", ConsistOf(reports.Profile{Name: "core", Result: reports.Success})))
	whole, err := shards.MergeDirs(first, second)
	Expect(err).NotTo(HaveOccurred())
	Expect(whole.Result()).To(Equal(reports.Failed))
	Expect(reportdir.Write(first, whole)).To(Succeed())
	Expect(reportdir.Write(second, whole)).To(Succeed())
})

var _ = DescribeTable("each rendering has each profile's result", func(interrupted string, core, extended reports.Verdict, results, headline string) {
	report := reportOf(reports.Result{Name: "a/x", Profile: "core", Verdict: core}, reports.Result{Name: "a/y", Profile: "extended", Verdict: extended})
	report.Interrupted = interrupted
	dir, want := written(report), strings.Fields(results)
	var stored struct {
		Result   string
		Profiles []struct{ Name, Result string }
	}
	Expect(json.Unmarshal([]byte(contentOf(dir, "report.json")), &stored)).To(Succeed())
	Expect(stored.Result).To(Equal(want[0]))
	Expect(render.Summary(report)).To(ContainSubstring("Result: %s (core: %s, extended: %s)\n", want[0], want[1], want[2]))
	Expect(contentOf(dir, "summary.md")).To(HavePrefix("## machinesim: `mcm v1` %s\n", headline))
	Expect(contentOf(dir, "report.html")).To(ContainSubstring(`<span class="is-%s">%s</span></h1>`, want[0], headline))
	for i, profile := range []string{"core", "extended"} {
		Expect(stored.Profiles[i]).To(And(HaveField("Name", profile), HaveField("Result", want[i+1])))
		Expect(contentOf(dir, "summary.md")).To(ContainSubstring("| `%s` | %s |", profile, want[i+1]))
		Expect(contentOf(dir, "report.html")).To(ContainSubstring(`%s</th><td class="is-%s">%[2]s<`, profile, want[i+1]))
		Expect(contentOf(dir, "junit.xml")).To(ContainSubstring(`name="profile.%s.result" value="%s"`, profile, want[i+1]))
	}
},
	Entry("all pass", "", reports.Pass, reports.Warn, "success success success", "passed"),
	Entry("a skip", "", reports.Pass, reports.Skip, "partial success partial", "has a partial result"),
	Entry("a known failure", "", reports.KnownFailure, reports.Pass, "partial partial success", "has a partial result"),
	Entry("a failure", "", reports.Pass, reports.Fail, "failure success failure", "failed"),
	Entry("an error", "", reports.Error, reports.Skip, "failure failure partial", "has no verdict"),
	Entry("only skips", "", reports.Skip, reports.Skip, "failure failure failure", "has no verdict"),
	Entry("an interruption", "Ctrl-C", reports.Pass, reports.Pass, "failure failure failure", "has no verdict"),
)
