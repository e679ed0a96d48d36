package scratch_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/scratch"
)

func TestScratch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "scratch")
}

var _ = It("sweeps away abandoned folders of ours, and no others", func() {
	parent := GinkgoT().TempDir()
	living, err := scratch.New(parent)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(living.Remove)
	// A copy has the marker, and nobody holds its lock. Put back in the original's place, it is as if abandoned.
	abandoned, err := scratch.New(parent)
	Expect(err).NotTo(HaveOccurred())
	aside, saved, checkout := GinkgoT().TempDir(), filepath.Join(parent, "machinesim-1"), filepath.Join(parent, "machinesim-main")
	Expect(os.CopyFS(aside, os.DirFS(abandoned.Path))).To(Succeed())
	Expect(abandoned.Remove()).To(Succeed())
	Expect(os.CopyFS(abandoned.Path, os.DirFS(aside))).To(Succeed())
	Expect(os.CopyFS(saved, os.DirFS(aside))).To(Succeed())
	Expect(os.Mkdir(checkout, 0o755)).To(Succeed())

	next, err := scratch.New(parent)
	Expect(err).NotTo(HaveOccurred())
	Expect(next.Remove()).To(Succeed())
	Expect(filepath.Glob(filepath.Join(parent, "*"))).To(ConsistOf(living.Path, saved, checkout))
	Expect(os.ReadDir(checkout)).To(BeEmpty())
})
