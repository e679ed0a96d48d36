// Package controller puts the reference controller together. Each part shows its decisions as steps that can
// be replaced before it runs, which is all that the defects need.
// It imports the controller's other packages, except defect.
package controller

import (
	"context"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/config"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/drain"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/loop"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/machine"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/pool"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
	"github.com/machinesim/machinesim/reports"
)

// Config is what the controller needs.
type Config struct {
	Control, Target *rest.Config
	Namespace       string
	Driver          driver.Driver
	Clock           loop.Clock
	Settings        reports.Settings
	Waits           config.Waits
}

// Controller is the parts.
type Controller struct {
	Config
	Loop     *loop.Loop
	Objects  *kube.Objects
	Cloud    *provider.Provider
	Drainer  *drain.Drainer
	Machines *machine.Controller
	Pools    *pool.Controller
}

// New builds the parts.
func New(config Config) (*Controller, error) {
	c := &Controller{Config: config, Loop: loop.New(config.Clock)}
	var err error
	if c.Objects, err = kube.NewObjects(c.Loop, c.Waits, c.Control, c.Target, c.Namespace); err != nil {
		return nil, err
	}
	c.Cloud = provider.New(c.Loop, c.Waits, c.Driver)
	c.Drainer = drain.New(c.Loop, c.Objects, c.Cloud, c.Settings, c.Waits)
	c.Machines = machine.New(c.Loop, c.Objects, c.Cloud, c.Drainer, c.Settings, c.Waits)
	c.Pools = pool.New(c.Loop, c.Objects, c.Settings, c.Waits)
	return c, nil
}

// Run works until ctx ends. It does nothing until it has seen all there is.
func (c *Controller) Run(ctx context.Context) {
	c.Objects.Inform(ctx, func() {
		c.Machines.Start(ctx)
		c.Pools.Start(ctx)
	})
	c.Loop.Run(ctx)
}
