package drivers_test

import (
	"slices"
	"testing"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/drivertest"
	"github.com/machinesim/machinesim/internal/render"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/sdktest/drivers"
	"github.com/machinesim/machinesim/simulator/wire"
	"github.com/machinesim/machinesim/simulator/wire/ec2"
	"github.com/machinesim/machinesim/simulator/wire/gce"
	"github.com/machinesim/machinesim/simulator/wire/openstack"
)

// sdk pairs a driver with the API that it speaks.
type sdk struct {
	name  string
	api   wire.API
	cloud drivers.Cloud
	// skipped lists the checks for which this cloud has no occasion.
	skipped []string
}

func sdks() []sdk {
	return []sdk{
		{"ec2", ec2.API{}, drivers.EC2(), nil},
		{"openstack", openstack.API{}, drivers.OpenStack(), nil},
		{"gce", gce.API{}, drivers.GCE(), []string{"uninitialized", "duplicates"}},
	}
}

func TestDrivers(t *testing.T) {
	check := func(sdk sdk, id string, newDriver func() driver.Driver) reports.Result {
		suite, err := drivertest.NewSuite(drivertest.Config{API: sdk.api, NewDriver: newDriver})
		Expect(err).NotTo(HaveOccurred())
		return suite.Check(t, id)
	}
	for _, sdk := range sdks() {
		Describe("on "+sdk.name, func() {
			for _, c := range drivertest.Checks() {
				It("the sound driver keeps "+c.ID, func() {
					result := check(sdk, c.ID, func() driver.Driver { return drivers.Driver{Cloud: sdk.cloud} })
					Expect(result.Verdict).To(Equal(sdk.verdictOn(c.ID, reports.Pass)), render.Text(result))
				})
			}
			for _, flaw := range flaws() {
				if flaw.appliesTo(sdk) {
					It(flaw.check+" catches a driver that "+flaw.does, func() {
						result := check(sdk, flaw.check, func() driver.Driver { return flaw.build(sdk.cloud) })
						Expect(result.Verdict).To(Equal(flaw.verdict), render.Text(result))
						Expect(result.Failed.LastSeen).To(MatchRegexp(flaw.seen), render.Text(result))
					})
				}
			}
		})
	}
	It("has a flaw for every check, at its full severity", func() {
		for _, c := range drivertest.Checks() {
			Expect(flaws()).To(ContainElement(Satisfy(func(f flaw) bool {
				return f.check == c.ID && string(f.verdict) == string(c.Severity)
			})), c.ID)
		}
	})
	RegisterFailHandler(Fail)
	RunSpecs(t, "drivers on the vendors' SDKs")
}

func (s sdk) verdictOn(id string, otherwise reports.Verdict) reports.Verdict {
	if slices.Contains(s.skipped, id) {
		return reports.Skip
	}
	return otherwise
}
