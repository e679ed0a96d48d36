package worker

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/redact"
)

var _ = It("learns a kubeconfig's credentials, and not its server", func() {
	dir := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(dir, "token"), []byte("in-a-file\n"), 0o600)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(dir, "config"), []byte(`
clusters: [{name: c, cluster: {server: "https://api.example", proxy-url: "http://bob:for-the-proxy@proxy.example"}}]
users:
  - {name: a, user: {token: in-line, tokenFile: token, client-key-data: dGhlLWtleQ==}}
  - {name: b, user: {exec: {command: login, args: [--x, in-a-flag], env: [{name: X, value: in-a-variable}]}}}
`), 0o600)).To(Succeed())
	var secrets redact.Secrets
	LearnKubeconfig(&secrets, filepath.Join(dir, "config"))
	Expect(secrets.RemoveKnown("https://api.example in-line, in-a-file, the-key, in-a-flag, in-a-variable, for-the-proxy")).
		To(Equal("https://api.example REDACTED, REDACTED, REDACTED, REDACTED, REDACTED, REDACTED"))
})
