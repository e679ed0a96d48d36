package textfile_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/machinesim/machinesim/internal/textfile"
)

func TestTextfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "textfile")
}

const sample = "a: grün 🙂\r\nb: 2\r\n"

func inUTF16(order unicode.Endianness, mark unicode.BOMPolicy) string {
	text, _ := unicode.UTF16(order, mark).NewEncoder().String(sample)
	return text
}

var _ = DescribeTable("Decode gives the same text", func(saved string) {
	Expect(textfile.Decode([]byte(saved))).To(Equal(sample))
},
	Entry("from UTF-8", sample),
	Entry("from UTF-8 with a mark", "\ufeff"+sample),
	Entry("from UTF-16LE", inUTF16(unicode.LittleEndian, unicode.UseBOM)),
	Entry("from UTF-16BE", inUTF16(unicode.BigEndian, unicode.UseBOM)),
)

var _ = Describe("YAML", func() {
	It("gives each document that is not empty, with its line", func() {
		Expect(textfile.YAML([]byte("# about\r---\ra: 1\r---\r---\r- b\r"))).To(HaveExactElements(HaveField("Line", 3), HaveField("Line", 6)))
	})

	It("takes a large file that has no alias", func() {
		Expect(textfile.YAML([]byte("- " + strings.Repeat("x", 3<<20)))).To(HaveLen(1))
	})

	DescribeTable("refuses with a line and a cause", func(saved string, line int, cause string) {
		Expect(textfile.YAML([]byte(saved))).Error().To(And(HaveField("Line", line), HaveField("Cause", ContainSubstring(cause))))
	},
		Entry("UTF-16LE without a mark", inUTF16(unicode.LittleEndian, unicode.IgnoreBOM), 1, "save the file as UTF-8"),
		Entry("UTF-16BE without a mark", inUTF16(unicode.BigEndian, unicode.IgnoreBOM), 1, "save the file as UTF-8"),
		Entry("a NUL", "a: 1\nb: \x00\n", 2, "save the file as UTF-8"),
		Entry("Latin-1", "a: 1\nb: gr\xfcn\n", 2, "save the file as UTF-8"),
		Entry("a tab", "a:\n  b: 1\n\tc: 2\n", 3, "not tabs"),
		Entry("an open quote", "a: 1\nb: \"x\nc: 1\nd: \"y\"\n", 2, "a quote is not closed"),
		Entry("a tag, in a later document", "a: 1\n---\nb: ! x\n", 3, "as a tag"),
		Entry("an alias of itself", "a: 1\nb: &b [*b]\n", 2, "inside its own anchor"),
	)
})

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{sample, inUTF16(unicode.BigEndian, unicode.UseBOM), "a: &a [b]\nc: *a\n", "{\"a\":\t\"\\/\"}", "```yaml\na: \"\n```"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := textfile.YAML(data); err != nil {
			problem, ok := errors.AsType[*textfile.Error](err)
			NewWithT(t).Expect(ok).To(BeTrue())
			NewWithT(t).Expect(problem.Line).To(And(BeNumerically(">=", 1), BeNumerically("<=", len(data)+1)))
		}
	})
}
