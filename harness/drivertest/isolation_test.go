package drivertest_test

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/harness/drivertest"
	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/simdriver"
)

var _ = Describe("real accounts", func() {
	It("are hidden from the driver, and the environment comes back", func() {
		home := GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(home, ".aws"), 0o700)).To(Succeed())
		GinkgoT().Setenv("HOME", home)
		GinkgoT().Setenv("OS_PASSWORD", "the author's own")
		GinkgoT().Setenv("SOME_NEW_CLOUD_TOKEN", "the author's own")
		before := os.Environ()

		var seen []string
		var atHome []os.DirEntry
		Expect(check("no-host-credentials", configFor(altered{})).Verdict).To(Equal(reports.Pass))
		Expect(check("create-identity", configFor(beforeCreate(func(*driver.CreateMachineRequest) {
			seen = os.Environ()
			atHome, _ = os.ReadDir(os.Getenv("HOME"))
		}))).Verdict).To(Equal(reports.Pass))

		Expect(seen).To(ContainElement("AWS_EC2_METADATA_DISABLED=true"))
		Expect(seen).NotTo(ContainElement(ContainSubstring("the author's own")))
		Expect(atHome).To(BeEmpty())
		Expect(os.Environ()).To(ConsistOf(before))
	})

	It("get no write from a driver whose reads do not arrive at the simulator", func() {
		elsewhere := newBackend()
		config := elsewhere.config()
		config.OwnBackend, config.API = false, configFor(nil).API
		suite := newSuite(config)
		for _, c := range drivertest.Checks() {
			Expect(suite.Check(suiteT, c.ID)).To(haveVerdict(reports.Error, "nothing was written"), c.ID)
		}
		Expect(elsewhere.Log()).To(HaveEach(HaveField("Verb", cloud.Read)))
	})
})

// backend is a fake that a driver brings along.
type backend struct{ *simcloud.Cloud }

func newBackend() backend { return backend{simcloud.New(simcloud.Config{})} }

func (b backend) config() drivertest.Config {
	key := b.IssueCredentials("own")
	return drivertest.Config{
		OwnBackend: true,
		NewDriver:  func() driver.Driver { return simdriver.New(b.Public()) },
		EditClass: func(class *v1alpha1.MachineClass) {
			class.Provider, class.ProviderSpec.Raw = simdriver.Provider{}.Class(class.Name, "zone-a")
		},
		EditSecret: func(secret *corev1.Secret) { secret.Data = simdriver.Provider{}.Secret(key) },
	}
}

var _ = Describe("a driver with a backend of its own", func() {
	It("runs the checks that need no cloud, and leaves the backend empty", func() {
		own := newBackend()
		suite := newSuite(own.config())
		for _, c := range drivertest.Checks() {
			result := suite.Check(suiteT, c.ID)
			switch {
			case c.NeedsCloud:
				Expect(result).To(haveVerdict(reports.Skip, "Config.API"))
			case c.ID == "uninitialized":
				Expect(result).To(haveVerdict(reports.Skip, "does not answer Uninitialized"))
			default:
				Expect(result.Verdict).To(Equal(reports.Pass), render.Text(result))
			}
			Expect(own.Inventory()).To(BeZero(), c.ID)
		}
	})

	It("can fail, and is cleaned up after", func() {
		own := newBackend()
		config := own.config()
		config.NewDriver = func() driver.Driver { return misnaming{simdriver.New(own.Public())} }
		Expect(check("status-agrees", config).Verdict).To(Equal(reports.Fail))
		Expect(own.Inventory()).To(BeZero())
	})

	It("is not let loose on one that holds VMs", func() {
		own := newBackend()
		own.AddStrayVM("contract-1", "zone-a")
		Expect(check("delete-absent", own.config())).To(haveVerdict(reports.Error, "not empty"))
		Expect(own.Inventory().VMs).To(HaveLen(1))
	})
})

type misnaming struct{ driver.Driver }

func (m misnaming) GetMachineStatus(ctx context.Context, request *driver.GetMachineStatusRequest) (*driver.GetMachineStatusResponse, error) {
	response, err := m.Driver.GetMachineStatus(ctx, request)
	if response != nil {
		response.NodeName += ".internal"
	}
	return response, err
}
