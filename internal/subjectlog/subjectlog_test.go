package subjectlog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/subjectlog"
)

func TestSubjectLog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "subjectlog")
}

var origin = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

var _ = Describe("a log", func() {
	It("is on the timeline's clock, and leaves the lines that continue an entry as they are", func() {
		var log subjectlog.Buffer
		log.Add(origin.Add(-time.Second), "starting\n")
		log.Add(origin.Add(time.Minute), "E0704 12:00:00.000001    4242 a.go:1] key:\n")
		log.Add(origin.Add(time.Minute), "  more\n")
		text := log.Text(origin, time.Time{})
		Expect(text).To(Equal("[-1s] starting\n[1m0s] E a.go:1] key:\n  more"))
		Expect(subjectlog.Lines(text)).To(Equal([]subjectlog.Line{
			{At: -time.Second, Timed: true, Text: "starting"}, {At: time.Minute, Timed: true, Text: "E a.go:1] key:"}, {At: time.Minute, Timed: true, Text: "  more"},
		}))
	})

	It("keeps what led to a failure, however long the run went on, and stays small", func() {
		var log subjectlog.Buffer
		for i := range 5000 {
			log.Add(origin.Add(time.Duration(i)*time.Second), fmt.Sprint("line ", i, strings.Repeat(".", 1000)))
		}
		text := log.Text(origin, origin.Add(300*time.Second))
		Expect(text).To(And(ContainSubstring("[5m0s] line 300."), ContainSubstring("line 4999."), ContainSubstring("lines left out")))
		Expect(len(text)).To(BeNumerically("<", 90<<10))
	})
})

func FuzzLines(f *testing.F) {
	f.Add("[1s] I0704 12:00:00.000001 1 a.go:1] b", int32(5))
	f.Fuzz(func(t *testing.T, line string, millis int32) {
		line, _, _ = strings.Cut("x"+line, "\n")
		var log subjectlog.Buffer
		at := time.Duration(millis) * time.Millisecond
		log.Add(origin.Add(at), line)
		if got := subjectlog.Lines(log.Text(origin, time.Time{})); len(got) != 1 || got[0].At != at || got[0].Text != strings.TrimSpace(line) {
			t.Errorf("%q at %s came back as %+v", line, at, got)
		}
	})
}
