package driver_test

import (
	"testing"

	mcm "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"

	"github.com/machinesim/machinesim/examples/driver"
	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/simdriver"
)

var subject = harness.Subject{
	Name:  "mcm-with-retrying-driver",
	Start: harness.MCM().Start,
	Attach: func(c *cloud.Cloud) (harness.Attachment, error) {
		return harness.Attachment{
			NewDriver: func() mcm.Driver { return driver.Retrying{Driver: simdriver.New(c)} },
			Provider:  simdriver.Provider{},
		}, nil
	},
}

func TestMain(m *testing.M) {
	harness.Serve(subject)
	m.Run()
}

func TestDriver(t *testing.T) {
	harness.Test(t, harness.Options{Subject: &subject, Paths: []string{"throttled.yaml"}})
}
