package wireserver_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/wireserver"
)

var _ = Describe("isolation", func() {
	var w *world
	BeforeEach(func() { w = newWorld(wireserver.Options{}) })

	It("passes on only the variables that are known to be harmless", func() {
		for _, name := range []string{"AWS_PROFILE", "SOME_NEW_CLOUD_TOKEN", "KUBECONFIG", "no_proxy", "HOME", "MACHINESIM_ENVTEST_INDEX"} {
			GinkgoT().Setenv(name, "the-hosts")
		}
		Expect(w.server.Environment()).To(And(
			Not(ContainElement(HaveSuffix("=the-hosts"))),
			ContainElements("PATH="+os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true", "TINY_URL="+w.server.URL()),
		))
	})

	It("forwards nothing, not even to a server that would answer", func() {
		var reached atomic.Bool
		answer := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) })
		proxy, err := url.Parse(w.server.URL())
		Expect(err).NotTo(HaveOccurred())
		for _, other := range []*httptest.Server{httptest.NewServer(answer), httptest.NewTLSServer(answer)} {
			DeferCleanup(other.Close)
			client := other.Client()
			client.Transport.(*http.Transport).Proxy = http.ProxyURL(proxy)
			if response, err := client.Get(other.URL); err == nil {
				Expect(response).To(HaveHTTPStatus(http.StatusForbidden))
				Expect(response.Body.Close()).To(Succeed())
			}
			Expect(w.Gaps()).To(ContainElement("the host " + other.Listener.Addr().String()))
		}
		Expect(reached.Load()).To(BeFalse())
	})

	It("leads this process to one server after another, and then gives it its environment back", func() {
		if runtime.GOOS != "linux" {
			Skip("only Linux honours SSL_CERT_FILE")
		}
		GinkgoT().Setenv("AWS_PROFILE", "the-hosts")
		for _, current := range []*world{w, newWorld(wireserver.Options{})} {
			restore, err := current.server.Isolate()
			Expect(err).NotTo(HaveOccurred())
			Expect(os.Getenv("AWS_PROFILE")).To(BeEmpty())
			Expect(os.ReadDir(os.Getenv("HOME"))).To(BeEmpty())
			Expect(w.server.Isolate()).Error().To(MatchError(ContainSubstring("already isolated")))

			response, err := http.Get("https://" + tinyHost + "/list?key=" + current.key)
			Expect(err).NotTo(HaveOccurred())
			Expect(io.ReadAll(response.Body)).To(BeEquivalentTo("0"))
			Expect(response.Body.Close()).To(Succeed())
			Expect(current.Exchanges()).To(HaveLen(1))
			restore()
			Expect(os.Getenv("AWS_PROFILE")).To(Equal("the-hosts"))
		}
	})
})
