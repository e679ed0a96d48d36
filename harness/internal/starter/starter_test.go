package starter

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/mod/modfile"
)

func TestStarter(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "starter")
}

func builtAs(version, sum string) *debug.BuildInfo {
	return &debug.BuildInfo{Main: debug.Module{Path: machinesim, Version: version, Sum: sum}}
}

func goModIn(dir string) *modfile.File {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	Expect(err).NotTo(HaveOccurred())
	parsed, err := modfile.Parse("go.mod", content, nil)
	Expect(err).NotTo(HaveOccurred())
	return parsed
}

var _ = Describe("the module", func() {
	var dir, checkout string
	BeforeEach(func() {
		dir, checkout = GinkgoT().TempDir(), filepath.Join(GinkgoT().TempDir(), "my checkout")
		Expect(os.Mkdir(checkout, 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(checkout, "go.mod"), []byte("module "+machinesim+"\ngo 1.26.8\nrequire example.com/a v1.2.3\n"), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(checkout, "go.sum"), []byte("sums"), 0o600)).To(Succeed())
	})

	DescribeTable("requires the published version", func(build *debug.BuildInfo, checkoutIsThere bool) {
		var places []string
		if checkoutIsThere {
			places = []string{checkout}
		}
		Expect(write(Config{Dir: dir}, build, places)).To(HaveField("Version", build.Main.Version))
		Expect(goModIn(dir).Require).To(ConsistOf(HaveField("Mod.Version", build.Main.Version)))
		Expect(goModIn(dir).Replace).To(BeEmpty())
	},
		Entry("that the go command installed", builtAs("v0.0.0-20260101000000-0123456789ab", "h1:sum"), true),
		Entry("of a release binary", builtAs("v0.3.0", ""), false),
	)

	It("uses the checkout that the program was built from, with its requirements and sums", func() {
		Expect(write(Config{Dir: dir}, builtAs("v0.3.0", ""), []string{filepath.Join(checkout, "bin")})).To(HaveField("Source", checkout))
		Expect(goModIn(dir).Replace).To(ConsistOf(HaveField("New.Path", checkout)))
		Expect(goModIn(dir).Require).To(ContainElement(HaveField("Mod.Path", "example.com/a")))
		Expect(os.ReadFile(filepath.Join(dir, "go.sum"))).To(BeEquivalentTo("sums"))
	})

	DescribeTable("needs a source to be named for a build that nobody can fetch", func(version string) {
		_, err := write(Config{Dir: dir}, builtAs(version, ""), nil)
		Expect(err).To(MatchError(ContainSubstring("--source")))
		Expect(os.ReadDir(dir)).To(BeEmpty())
		Expect(write(Config{Dir: dir, Source: checkout}, builtAs(version, ""), nil)).To(HaveField("Source", checkout))
	}, Entry(nil, "(devel)"), Entry(nil, "v0.3.0+dirty"), Entry(nil, "v0.0.0-20260101000000-0123456789ab"))

	It("refuses a source that is something else", func() {
		_, err := Write(Config{Dir: dir, Source: dir})
		Expect(err).To(MatchError(ContainSubstring("not a checkout")))
	})

	It("can import the driver that it lies in, whose go.mod it leaves alone", func() {
		const theirs = "module example.com/driver\n"
		Expect(os.WriteFile(filepath.Join(dir, "go.mod"), []byte(theirs), 0o600)).To(Succeed())
		nested := filepath.Join(dir, "test", "contract")
		Expect(Write(Config{Dir: nested, Source: checkout})).Error().NotTo(HaveOccurred())
		Expect(goModIn(nested).Module.Mod.Path).To(Equal("example.com/driver/test/contract"))
		Expect(goModIn(nested).Replace).To(ContainElement(And(HaveField("Old.Path", "example.com/driver"), HaveField("New.Path", "../../"))))
		Expect(os.ReadFile(filepath.Join(dir, "go.mod"))).To(BeEquivalentTo(theirs))
	})

	DescribeTable("is not written over Go code", func(refused bool, files ...string) {
		for _, file := range files {
			Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700)).To(Succeed())
			Expect(os.WriteFile(filepath.Join(dir, file), nil, 0o600)).To(Succeed())
		}
		_, err := Write(Config{Dir: dir, Source: checkout})
		if refused {
			Expect(err).To(MatchError(ContainSubstring(files[0])))
			Expect(os.ReadDir(dir)).To(HaveLen(1))
		} else {
			Expect(err).NotTo(HaveOccurred())
		}
	},
		Entry("in its folder", true, "mine.go"),
		Entry("far below", true, "e2e/deep/mine_test.go"),
		Entry("but beside a module of its own, and other files", false, "tools/go.mod", "tools/mine.go", "README.md"),
	)

	It("is not written at all if one of its files is there, even as a dangling link", func() {
		Expect(os.Symlink("absent", filepath.Join(dir, "nova.go"))).To(Succeed())
		_, err := Write(Config{Dir: dir, Source: checkout})
		Expect(err).To(MatchError(ContainSubstring("already has nova.go")))
		Expect(os.ReadDir(dir)).To(HaveLen(1))
	})
})
