// Package apis_test talks to each wire API with its vendor's own SDK.
package apis_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/internal/simulator/wireserver"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/wire"
)

func TestAPIs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "wire APIs")
}

const (
	zone     = "zone-a"
	userData = "#!/bin/sh\njoin --token '<s3cr+t/&=>'\n"
)

type world struct {
	*simcloud.Cloud
	*wireserver.Session
	server *wireserver.Server
	clock  *testingclock.FakeClock
	key    cloud.Credentials
	// next is done to the next write, and to that one only.
	next chan wireserver.Interference
}

// newWorld isolates the process until the spec ends. Pages hold two items.
func newWorld(api wire.API) *world {
	server, err := wireserver.Start(api)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(server.Close)
	restore, err := server.Isolate()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(restore)

	w := &world{server: server, clock: testingclock.NewFakeClock(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)), next: make(chan wireserver.Interference, 1)}
	w.Cloud = simcloud.New(simcloud.Config{Now: w.clock.Now})
	w.Session = server.Serve(w.Cloud, wireserver.Options{PageSize: 2, Intercept: w.intercept})
	w.key = w.IssueCredentials("cloud")
	return w
}

func (w *world) intercept(_ context.Context, request wireserver.Exchange) wireserver.Interference {
	if request.Write() && len(w.next) > 0 {
		return <-w.next
	}
	return wireserver.Proceed
}

func (w *world) inject(spec injection.Spec) {
	w.Faults().Inject(spec)
	w.FaultsChanged()
}

func (w *world) secret(name string) string { return string(w.server.Secret(w.key)[name]) }

func (w *world) counts() []int {
	all := w.Inventory()
	return []int{len(all.VMs), len(all.NICs), len(all.Disks)}
}

// expectDiscreetLog looks for the key, and for user data as the SDK encodes it.
func (w *world) expectDiscreetLog(encodedUserData string) {
	GinkgoHelper()
	Expect(w.Exchanges()).To(ContainElement(HaveField("RequestBody", ContainSubstring("REDACTED"))))
	Expect(fmt.Sprintf("%#v", w.Exchanges())).NotTo(Or(ContainSubstring(w.key.Key), ContainSubstring(encodedUserData)))
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
