package paste_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"path/filepath"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/triage/paste"
	"github.com/machinesim/machinesim/harness/internal/triage/validate"
)

// allOutput is what the three commands say of a paste.
func allOutput(text string) string {
	GinkgoHelper()
	draft, notes := importText(text)
	found, err := paste.Classify(context.Background(), piped(text), "")
	Expect(err).NotTo(HaveOccurred())
	report, err := validate.Check(context.Background(), piped(text))
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprint(draft, notes, found, report)
}

var _ = Describe("a secret in a paste", func() {
	files, _ := filepath.Glob(samples + "leaks/*")
	for _, file := range files {
		It("stays out of all output, as in "+filepath.Base(file), func() {
			Expect(allOutput(read(file))).To(And(ContainSubstring("create failed"), Not(MatchRegexp(`Tr0ub4dor|zebra|Summer24|abC8Q|abcdefghijk`))))
		})
	}

	// Only the Secret shows that these words are one.
	const value = `green/"zebra" <runs>`
	inJSON, _ := json.Marshal(value)
	DescribeTable("is found by its value",
		func(shown string) {
			secret := "---\nkind: Secret\ndata: {a: " + base64.StdEncoding.EncodeToString([]byte(value)) + "}\n"
			Expect(allOutput(refusedWith("refused "+shown+" today") + secret)).To(MatchRegexp(`refused \W*REDACTED\W* today`))
		},
		EntryDescription("%s"),
		Entry(nil, url.QueryEscape(value)), Entry(nil, strconv.Quote(value)), Entry(nil, string(inJSON)),
		Entry(nil, html.EscapeString(value)), Entry(nil, fmt.Sprintf("%d", []byte(value))),
	)

	It("is found by a label that it has elsewhere", func() {
		Expect(allOutput("```\n$ export OS_PASSWORD=zebra\n```\n" + refusedWith("no luck with zebra"))).To(ContainSubstring("no luck with REDACTED"))
	})

	It("changes no category, and is not quoted as evidence", func(ctx context.Context) {
		text := refusedWith("the zone is sold out") + "---\nkind: Secret\nstringData: {a: sold out}\n"
		Expect(paste.Classify(ctx, piped(text), "")).To(And(
			HaveField("Category", classify.ResourcesDepleted), HaveField("Evidence", Not(ContainSubstring("sold out")))))
	})

	It("is not seen in a Machine's odd name", func() {
		draft, _ := importText("kind: Machine\nmetadata: {name: izbp1a7k3m9q2w5e}\nstatus:\n  " + refusedWith("no room for izbp1a7k3m9q2w5e"))
		Expect(injectedMessage(draft)).To(Equal("no room for worker-1"))
	})
})
