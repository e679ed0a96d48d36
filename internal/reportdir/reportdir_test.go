package reportdir

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// What a run does with its folder is tested through package reports.
func TestReportdir(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reportdir")
}

var _ = It("cleans away reports and records to any depth, and nothing else", func() {
	out, elsewhere := filepath.Join(GinkgoT().TempDir(), "out"), GinkgoT().TempDir()
	for _, dir := range []string{out + "/a", out + "/b/c", elsewhere} {
		Expect(os.CopyFS(dir, os.DirFS("../../reports/testdata/v1-shards/2"))).To(Succeed())
	}
	d, err := Open(out + "/a")
	Expect(err).NotTo(HaveOccurred())
	Expect(d.Write("records/x/y.json", func(w io.Writer) error { _, err := io.WriteString(w, `{"a":1}`); return err })).To(Succeed())
	Expect(Clean(out + "/a")).To(MatchError(ContainSubstring("in use")))
	Expect(d.Close()).To(Succeed())
	Expect(os.WriteFile(out+"/b/c/summary.md", []byte("mine"), 0o600)).To(Succeed())
	Expect(os.Symlink(elsewhere, out+"/link")).To(Succeed())

	Expect(Clean(out)).To(Succeed())
	Expect(filepath.Glob(out + "/*")).To(ConsistOf(out+"/b", out+"/link"))
	Expect(filepath.Glob(out + "/b/c/*")).To(ConsistOf(out + "/b/c/summary.md"))
	Expect(os.ReadDir(elsewhere)).To(HaveLen(5))
})

func FuzzSeal(f *testing.F) {
	f.Add([]byte(`{"version":1,"scenario":"a/b","seed":1,"entries":[`+"\n]}\n"), uint(7))
	f.Add([]byte("## machinesim: `a` passed\n\n**1 passed** (x)\n```text\n"), uint(40))
	f.Fuzz(func(t *testing.T, content []byte, at uint) {
		for _, name := range append(slices.Clone(verdictFiles), "records/a/b.json") {
			// Whatever it makes of these bytes, it must not panic.
			isOwn(name, content)
			sealed := seal(name, slices.Clone(content))
			if !isOwn(name, sealed) {
				t.Errorf("%s is not known by its seal", name)
			}
			sealed[at%uint(len(sealed))] ^= 1
			if isOwn(name, sealed) && !isUnsealedOwn(name, sealed) {
				t.Errorf("%s keeps its seal through an edit", name)
			}
		}
	})
}
