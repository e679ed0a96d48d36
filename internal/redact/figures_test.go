package redact_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/internal/redact"
)

// These specs print the figures of docs/secrets.md under -ginkgo.v.

func linesOf(pattern string) (lines []string) {
	GinkgoHelper()
	files, err := filepath.Glob("../../fixtures/" + pattern)
	Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		text, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		for line := range strings.Lines(string(text)) {
			if !strings.HasSuffix(file, ".tsv") {
				lines = append(lines, line)
			} else if line[0] != '#' {
				lines = append(lines, strings.Split(line, "\t")[3])
			}
		}
	}
	return lines
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

var _ = DescribeTable("what survives of text that others wrote",
	func(pattern string, leastShare float64) {
		var none redact.Secrets
		texts := linesOf(pattern)
		words, kept, untouched, sameCategory := 0, 0, 0, 0
		for _, text := range texts {
			left := none.KeepPlain(text, nil)
			if left == text {
				untouched++
			} else {
				GinkgoWriter.Printf("- %s\n+ %s\n", strings.TrimSpace(text), strings.TrimSpace(left))
			}
			if classify.Classify("", left).Category == classify.Classify("", text).Category {
				sameCategory++
			}
			words += len(word.FindAllString(text, -1))
			kept += len(word.FindAllString(strings.ReplaceAll(left, redact.Mark, " "), -1))
		}
		AddReportEntry(fmt.Sprintf("%s: %d texts, %d untouched, %d classify the same; %d of %d words stay", pattern, len(texts), untouched, sameCategory, kept, words))
		Expect(sameCategory).To(Equal(len(texts)))
		Expect(float64(kept) / float64(words)).To(BeNumerically(">=", leastShare))
	},
	EntryDescription("%[1]s"),
	Entry(nil, "cloud-errors/[st]*.tsv", 0.99),
	Entry(nil, "cloud-errors/held-out.tsv", 0.99),
	Entry(nil, "pastes/[^R]*.*", 0.98),
	Entry(nil, "pastes/[sc]*/*", 0.98),
)

var _ = It("removes the secrets in a scanner's own samples", func() {
	path := os.Getenv("MACHINESIM_SECRET_SAMPLES")
	if path == "" {
		Skip("set MACHINESIM_SECRET_SAMPLES to a report of CredSweeper")
	}
	var findings []struct {
		Lines []struct{ Line, Value string } `json:"line_data_list"`
	}
	report, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(report, &findings)).To(Succeed())

	var none redact.Secrets
	var seen []string
	inLine, alone := 0, 0
	for _, finding := range findings {
		for _, sample := range finding.Lines {
			if sample.Value == "" || slices.Contains(seen, sample.Value) {
				continue
			}
			seen = append(seen, sample.Value)
			if left := none.KeepPlain(sample.Line, nil); showsPartOf(sample.Value, left) {
				GinkgoWriter.Printf("missed %.60q in %.140q\n", sample.Value, left)
			} else {
				inLine++
			}
			if !showsPartOf(sample.Value, none.KeepPlain(sample.Value, nil)) {
				alone++
			}
		}
	}
	AddReportEntry(fmt.Sprintf("%d values: %d go from their lines, and %d with no label", len(seen), inLine, alone))
	Expect(float64(inLine) / float64(len(seen))).To(BeNumerically(">=", 0.89))
})
