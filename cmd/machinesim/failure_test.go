package main_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/machinesim/machinesim/reports"
)

var _ = Describe("a run's output", func() {
	It("fails another bug at the check and step of a known failure, and with --quiet prints no pass", func() {
		session := finish(machinesim("run", "--quiet", "--defect", "drops-error-code", "--focus", "errors/bracket-in-message,drain/never-joined",
			"--known-failures", inRepository("fixtures/known-failures/mcm.yaml")))
		Expect(session).To(gexec.Exit(1))
		Expect(string(session.Out.Contents())).To(And(HavePrefix("FAIL errors/bracket-in-message"),
			ContainSubstring("lists another failure of expect at step 3"), Not(ContainSubstring("PASS")), ContainSubstring("1 passed, 1 failed")))
	})

	It("has a pass's timeline with -v, calls each machine by one name, and keeps the log", func() {
		cmd := machinesim("run", "-v", "--controller", "mcm", "--log-level", "3", "--focus", "rollout/surge-first", "--out", "out")
		session := finish(cmd)
		Expect(session).To(gexec.Exit(0))
		report, err := reports.Read(filepath.Join(cmd.Dir, "out"))
		Expect(err).NotTo(HaveOccurred())
		result, text := report.Results[0], string(session.Out.Contents())
		Expect(text).To(And(HavePrefix("PASS rollout/surge-first"), MatchRegexp(`cloud +create [\w-]+/\d -> vm-`), ContainSubstring("--log-level 3")))
		Expect(result.Log).To(MatchRegexp(`(?m)^\[[\dhms.]+\] I \w+\.go:\d+\] `))
		Expect(result.Aliases).NotTo(BeEmpty())
		for generated, alias := range result.Aliases {
			Expect(text).To(ContainSubstring(alias + " is " + generated))
			Expect(strings.Count(text, generated)).To(Equal(1))
		}
	})

	DescribeTable("is refused", func(message string, args ...string) {
		session := finish(machinesim(append([]string{"run"}, args...)...))
		Expect(session).To(gexec.Exit(2))
		Expect(string(session.Err.Contents())).To(ContainSubstring(message))
	},
		Entry(nil, "from 0 to 7", "--log-level", "8"), Entry(nil, "from 0 to 7", "--log-level=-1"), Entry(nil, "exclude each other", "-v", "-q"),
	)
})
