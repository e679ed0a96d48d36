// Package api_test holds the module's exported names to the list in docs/go-api.md.
package api_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
)

func TestAPI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "the Go API")
}

var module = os.DirFS("../../..")

// exportedNames gives FOLDER.NAME for all that another module can import.
func exportedNames() (names []string) {
	GinkgoHelper()
	Expect(fs.WalkDir(module, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || file == ".":
			return err
		case entry.IsDir():
			_, noModule := fs.Stat(module, path.Join(file, "go.mod"))
			if noModule == nil || entry.Name()[0] == '.' || slices.Contains([]string{"internal", "testdata", "examples"}, entry.Name()) {
				return fs.SkipDir
			}
		case path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go"):
			for _, name := range declaredIn(file) {
				if token.IsExported(name) {
					names = append(names, path.Dir(file)+"."+name)
				}
			}
		}
		return nil
	})).To(Succeed())
	return names
}

func declaredIn(file string) (names []string) {
	GinkgoHelper()
	text, err := fs.ReadFile(module, file)
	Expect(err).NotTo(HaveOccurred())
	parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.SkipObjectResolution)
	Expect(err).NotTo(HaveOccurred())
	ast.Inspect(parsed, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		default:
			return true
		}
		return false
	})
	return names
}

// listedNames reads the tables below the heading, whose rows are a folder and its names.
func listedNames() (names []string) {
	GinkgoHelper()
	page, err := fs.ReadFile(module, "docs/go-api.md")
	Expect(err).NotTo(HaveOccurred())
	_, tables, _ := strings.Cut(string(page), "\n## The promised names\n")
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\|(.*)").FindAllStringSubmatch(tables, -1) {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(row[2], -1) {
			names = append(names, row[1]+"."+name[1])
		}
	}
	return names
}

var _ = It("exports just the names that docs/go-api.md lists", func() {
	exported, listed := sets.New(exportedNames()...), sets.New(listedNames()...)
	Expect(exported).To(HaveKey("harness.Subject"))
	Expect(sets.List(exported.Difference(listed))).To(BeEmpty(), "exported, but not listed")
	Expect(sets.List(listed.Difference(exported))).To(BeEmpty(), "listed, but not exported")
})
