package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/machinesim/machinesim/internal/reportdir"
	"github.com/machinesim/machinesim/reports"
)

const quick = "cmd/machinesim/testdata/run/1-quick.yaml"

// passInto leaves the reports of a run that passed.
func passInto(dir string) {
	GinkgoHelper()
	Expect(reportdir.Write(dir, &reports.Report{WallSeconds: 1, Results: []reports.Result{{Name: "a/b", Verdict: reports.Pass}}})).To(Succeed())
}

var _ = Describe("--out", func() {
	var dir string
	// MCM skips this scenario, so it takes no control plane.
	skipped := strings.Replace(impossible, "steps:", "needs: [prompt-force]\nsteps:", 1)
	in := func(args string) *exec.Cmd {
		cmd := withoutControlPlane(machinesim(strings.Fields(args)...))
		cmd.Dir = dir
		return cmd
	}
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		passInto(filepath.Join(dir, "o"))
		Expect(os.Mkdir(filepath.Join(dir, "sc"), 0o700)).To(Succeed())
		Expect(os.Symlink("o", filepath.Join(dir, "link"))).To(Succeed())
		saveIn(in(""), "sc/skipped.yaml", skipped)
	})

	DescribeTable("keeps no earlier pass through a refusal", func(args string) {
		Expect(finish(in(args))).To(gexec.Exit(2))
		Expect(os.ReadDir(filepath.Join(dir, "o"))).To(BeEmpty())
	},
		Entry(nil, "run absent.yaml --out o"),
		Entry(nil, "run --jobs 0 --out o"),
		Entry(nil, "run --seed x --out=o"),
		Entry(nil, "run --bogus --out other --controller o --out o"),
		Entry(nil, "report merge absent --out o"),
		Entry(nil, "report merge --out link"),
	)

	DescribeTable("is refused and kept whole if it is an input", func(args string) {
		Expect(finish(in(args))).To(gexec.Exit(2))
		Expect(os.ReadDir(filepath.Join(dir, "o"))).To(HaveLen(4))
	},
		Entry(nil, "report merge o --out o"),
		Entry(nil, "report merge o/report.json --out link/"),
		Entry(nil, "report merge link --out new/../o"),
		Entry(nil, "report merge --bogus o --out ./o"),
		Entry(nil, "run o/report.json --out o"),
		Entry(nil, "run --known-failures link/summary.md --out o"),
	)

	It("is refused before anything runs if a user's file is in the way", func() {
		saveIn(in(""), "sc/summary.md", "mine")
		for _, args := range []string{"run --out sc", "report merge o --out sc"} {
			session := finish(in(args))
			Expect(session).To(gexec.Exit(2))
			Expect(session.Err).To(gbytes.Say("sc/summary.md: machinesim did not write it"))
		}
		Expect(os.ReadFile(filepath.Join(dir, "sc/summary.md"))).To(BeEquivalentTo("mine"))
		Expect(os.ReadDir(filepath.Join(dir, "sc"))).To(HaveLen(2))
	})

	It("may lie in a folder of scenarios", func() {
		for _, out := range []string{"--out sc/out", "--out sc/out", ""} {
			Expect(finish(in("run sc --controller mcm --fail-on-skip " + out))).To(gexec.Exit(1))
		}
		Expect(finish(in("lint sc"))).To(And(gexec.Exit(0), gbytes.Say("1 scenario is valid")))
	})

	It("is written although nobody reads the output", func() {
		reader, writer, err := os.Pipe()
		Expect(err).NotTo(HaveOccurred())
		Expect(reader.Close()).To(Succeed())
		DeferCleanup(writer.Close)
		unread := func(args string) int {
			cmd := in(args)
			cmd.Stdout, cmd.Stderr = writer, writer
			Expect(cmd.Run()).To(BeAssignableToTypeOf(&exec.ExitError{}))
			return cmd.ProcessState.ExitCode()
		}
		Expect(unread("run sc --controller mcm --fail-on-skip --out o")).To(Equal(1))
		Expect(unread("report merge o --out all")).To(Equal(1))
		Expect(verdictsOf(readReport(dir, "all"))).To(ConsistOf(reports.Skip))
		Expect(unread("list")).To(Equal(141))
	})

	It("of shards that skip everything merges into no proof", func() {
		for _, index := range []string{"1", "2"} {
			Expect(finish(in("run sc --controller mcm --shard " + index + "/2 --out " + index))).To(gexec.Exit(0))
		}
		Expect(finish(in("report merge 1 2 --out o"))).To(And(gexec.Exit(3), gbytes.Say("everything was skipped")))
	})

	DescribeTable("of a shard is not merged with one of another run", func(text, flags, difference string) {
		Expect(finish(in("run sc --controller mcm --clock real --shard 1/2 --out 1"))).To(gexec.Exit(0))
		saveIn(in(""), "sc/skipped.yaml", skipped+text)
		saveIn(in(""), "known.yaml", "- {name: test/impossible}")
		Expect(finish(in("run sc --controller mcm --clock real --shard 2/2 --out 2 " + flags))).To(gexec.Exit(0))
		session := finish(in("report merge 1 2 --out o"))
		Expect(session).To(gexec.Exit(2))
		Expect(session.Err).To(gbytes.Say("different runs: .*" + difference))
	},
		Entry(nil, "  - wait: 1s\n", "", "scenario files"),
		Entry(nil, "", "--repeat 2", "--repeat"),
		Entry(nil, "", "--known-failures known.yaml", "known failures"),
		Entry(nil, "", "--wall-budget 1h", "--wall-budget"),
	)

	It("with no results merges into no proof", func() {
		Expect(reportdir.Write(filepath.Join(dir, "empty"), &reports.Report{})).To(Succeed())
		Expect(finish(in("report merge empty --out o"))).To(And(gexec.Exit(3), gbytes.Say("it has no results")))
	})

	It("is not compared with itself, or with its copy", func() {
		Expect(os.CopyFS(filepath.Join(dir, "copy"), os.DirFS(filepath.Join(dir, "o")))).To(Succeed())
		for _, other := range []string{"o", "link/report.json", "copy"} {
			Expect(finish(in("report compare o " + other))).To(gexec.Exit(2))
		}
	})
})
