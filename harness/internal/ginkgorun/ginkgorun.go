// Package ginkgorun judges a container of specs as one run. No spec can do that, since filters choose which ones
// run and `ginkgo -p` spreads them over processes. It may import reports and Ginkgo.
package ginkgorun

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/machinesim/machinesim/internal/printable"
	"github.com/machinesim/machinesim/internal/reportdir"
	"github.com/machinesim/machinesim/reports"
)

// Run is one container.
type Run struct {
	Text string
	// Out is its folder for reports, if it has one, and Inputs are the files that it reads.
	Out    string
	Inputs []string
	// Shard says that it is one part of several, which need not judge anything by itself.
	Shard bool
}

// Every process builds the same tree, so a run's index is the same in each.
var runs []*Run

// Ginkgo takes these nodes only at the top level, and a container may be declared anywhere. They run in the first
// process, while no other runs a spec.
var (
	_ = ginkgo.ReportBeforeSuite(withdrawAll)
	_ = ginkgo.ReportAfterSuite("machinesim's runs", judgeAll)
)

// Register is called while the tree of specs is built.
func Register(run Run) *Run {
	runs = append(runs, &run)
	return &run
}

// PartOut is the folder of one of several processes, counted from 1.
func (r *Run) PartOut(part int) string { return filepath.Join(r.Out, fmt.Sprint("part-", part)) }

func (r *Run) entry() string { return fmt.Sprint("machinesim run ", slices.Index(runs, r)) }

// Note is called by each spec, with its verdict.
func (r *Run) Note(verdict reports.Verdict) {
	ginkgo.AddReportEntry(r.entry(), string(verdict), ginkgo.ReportEntryVisibilityNever)
}

// folders includes those of earlier runs with more processes.
func (r *Run) folders() []string {
	if r.Out == "" {
		return nil
	}
	folders := []string{r.Out}
	entries, _ := os.ReadDir(r.Out)
	for _, entry := range entries {
		if part, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), "part-")); err == nil && entry.Name() == filepath.Base(r.PartOut(part)) {
			folders = append(folders, r.PartOut(part))
		}
	}
	return folders
}

func withdrawAll(suite ginkgo.Report) {
	if suite.SuiteConfig.DryRun {
		return
	}
	for _, run := range runs {
		for _, folder := range run.folders() {
			// The specs that need this folder fail on what is wrong with it.
			_ = reportdir.Withdraw(folder, run.Inputs...)
		}
	}
}

func judgeAll(suite ginkgo.Report) {
	if suite.SuiteConfig.DryRun {
		return
	}
	var problems []error
	for _, run := range runs {
		if err := run.judge(suite); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", run.Text, err))
		}
	}
	if err := errors.Join(problems...); err != nil {
		ginkgo.Fail(printable.Lines(err.Error()))
	}
}

func (r *Run) judge(suite ginkgo.Report) error {
	var ran, judged, failed bool
	for _, spec := range suite.SpecReports {
		for _, entry := range spec.ReportEntries {
			if entry.Name == r.entry() {
				ran, judged = true, judged || entry.StringRepresentation() != string(reports.Skip)
				failed = failed || spec.State.Is(types.SpecStateFailureStates)
			}
		}
	}
	// A filter may leave a container out, as long as it leaves something.
	void := !r.Shard && !judged && (ran || suite.PreRunStats.SpecsThatWillRun == 0)
	switch {
	case failed:
		return r.turnRed("a spec failed outside its scenario or check")
	case void:
		const why = "the run proves nothing: every spec was skipped"
		return errors.Join(errors.New(why), r.turnRed(why))
	case ran && !suite.SuiteSucceeded && (len(suite.SpecialSuiteFailureReasons) > 0 || suite.SuiteConfig.FailFast):
		return r.turnRed("the suite was cut short")
	}
	return nil
}

// turnRed puts a cause into the run's reports, unless one of them shows already that it failed.
func (r *Run) turnRed(cause string) error {
	written := map[string]*reports.Report{}
	for _, folder := range r.folders() {
		if report, err := reports.Read(folder); err == nil {
			if report.ExitCode() != 0 {
				return nil
			}
			written[folder] = report
		}
	}
	var problems []error
	for folder, report := range written {
		report.Interrupted = cause
		problems = append(problems, reportdir.Write(folder, report))
	}
	return errors.Join(problems...)
}
