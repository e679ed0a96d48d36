package defects

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
	"github.com/machinesim/machinesim/harness/internal/exploration"
	"github.com/machinesim/machinesim/harness/internal/explore"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/internal/simulator/reference"
	"github.com/machinesim/machinesim/reports"
)

// firstFinding explores for a minute at most, and returns nil if that finds nothing.
func firstFinding(b *testing.B, options exploration.Options) *scenario.Scenario {
	b.Helper()
	g := NewWithT(b)
	options.Budget, options.MaxFindings, options.Out = time.Minute, 1, b.TempDir()
	search, err := exploration.Load(options)
	g.Expect(err).NotTo(HaveOccurred())
	result, err := search.Run(b.Context())
	g.Expect(err).NotTo(HaveOccurred())
	if len(result.Findings) == 0 {
		return nil
	}
	found, err := mcm.Language.Load(result.Findings[0])
	g.Expect(err).NotTo(HaveOccurred())
	return found[0]
}

// breaksAnInvariant asks the scenarios that catch a defect. A failed expectation ends a run, so where
// one comes first they are run again without theirs.
func breaksAnInvariant(b *testing.B, defect string) bool {
	b.Helper()
	options := harness.Options{Defect: defect, Jobs: 1}
	for _, c := range slices.DeleteFunc(loadCatches(NewWithT(b)), func(c catch) bool { return c.Defect != defect }) {
		if c.Check != reports.CheckExpect {
			return true
		}
		options.Focus = append(options.Focus, c.Scenario)
	}
	return firstFinding(b, exploration.Options{Options: options, MaxCases: len(options.Focus)}) != nil
}

// BenchmarkExploreFinds does what `machinesim explore --defect NAME --findings 1` does, for each defect that
// breaks an invariant.
func BenchmarkExploreFinds(b *testing.B) {
	for _, defect := range reference.Defects() {
		b.Run(defect.Name, func(b *testing.B) {
			if !breaksAnInvariant(b, defect.Name) {
				b.Skip("it breaks no invariant")
			}
			b.ResetTimer()
			found, steps := 0.0, 0
			if finding := firstFinding(b, exploration.Options{Options: harness.Options{Defect: defect.Name}}); finding != nil {
				found, steps = 1, explore.CountSteps(finding)
			}
			b.ReportMetric(found, "found")
			b.ReportMetric(float64(steps), "steps")
		})
	}
}
