package defects

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
	"github.com/machinesim/machinesim/harness/internal/invariant"
	"github.com/machinesim/machinesim/harness/internal/runner"
	"github.com/machinesim/machinesim/harness/internal/runspec"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/worker"
	"github.com/machinesim/machinesim/harness/internal/workerpool"
	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/internal/simulator/reference"
	"github.com/machinesim/machinesim/reports"
)

// catch says where a scenario fails under a defect, and with what words.
type catch struct {
	Defect   string `json:"defect"`
	Scenario string `json:"scenario"`
	Check    string `json:"check"`
	Step     int    `json:"step"`
	Saw      string `json:"saw"`
}

func TestMain(m *testing.M) {
	worker.Serve()
	m.Run()
}

func TestDefects(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "defects")
}

func loadCatches(g Gomega) (catches []catch) {
	text, err := os.ReadFile("../../../fixtures/defects.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.UnmarshalStrict(text, &catches)).To(Succeed())
	return catches
}

func loadScenarios() map[string]*scenario.Scenario {
	all, err := mcm.Language.Embedded()
	Expect(err).NotTo(HaveOccurred())
	byName := map[string]*scenario.Scenario{}
	for _, s := range all {
		byName[s.Name] = s
	}
	return byName
}

var _ = Describe("fixtures/defects.yaml", func() {
	It("leaves out no defect", func() {
		catches := loadCatches(Default)
		for _, defect := range reference.Defects() {
			Expect(catches).To(ContainElement(HaveField("Defect", defect.Name)), "nothing catches %s", defect.Name)
		}
	})

	It("has each invariant catch a defect", func() {
		catches := loadCatches(Default)
		for _, rule := range invariant.All() {
			Expect(catches).To(ContainElement(HaveField("Check", rule.Name)), "%s catches nothing", rule.Name)
		}
	})

	It("brings back the bug behind each field scenario", func() {
		catches := loadCatches(Default)
		for name := range loadScenarios() {
			if strings.HasPrefix(name, "field/") {
				Expect(catches).To(ContainElement(HaveField("Scenario", name)), "no defect makes %s fail", name)
			}
		}
	})
})

var _ = Describe("a defect", Ordered, ContinueOnFailure, func() {
	var workers *workerpool.Pool
	scenarios := loadScenarios()
	sound := map[string]reports.Result{}
	rows := []string{"DEFECT\tCAUGHT BY\tCHECK\tSTEP"}

	BeforeAll(func() {
		workers = workerpool.New(workerpool.Options{})
		DeferCleanup(workers.Close)
	})

	AfterAll(func() {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintf(table, "\n%s\n", strings.Join(rows, "\n"))
		Expect(table.Flush()).To(Succeed())
	})

	run := func(ctx SpecContext, name, defect string) reports.Result {
		GinkgoHelper()
		Expect(scenarios).To(HaveKey(name))
		s := scenarios[name]
		result, err := workers.Run(ctx, runspec.Case{File: s.File, Text: s.Text, Seed: 1, Subject: runner.Reference, Defect: defect})
		Expect(err).NotTo(HaveOccurred())
		return result
	}

	for _, c := range loadCatches(Default) {
		It(c.Defect+" is caught by "+c.Scenario, func(ctx SpecContext) {
			broken := run(ctx, c.Scenario, c.Defect)
			Expect(broken.Verdict).To(Equal(reports.Fail), render.Text(broken))
			Expect(*broken.Failed).To(And(HaveField("Check", c.Check), HaveField("Step", c.Step), HaveField("LastSeen", ContainSubstring(c.Saw))), render.Text(broken))

			if _, done := sound[c.Scenario]; !done {
				sound[c.Scenario] = run(ctx, c.Scenario, "")
			}
			Expect(sound[c.Scenario].Verdict).To(Equal(reports.Pass), "it fails without the defect too:\n%s", render.Text(sound[c.Scenario]))
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d", c.Defect, c.Scenario, c.Check, c.Step))
		})
	}
})
