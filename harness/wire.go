package harness

import (
	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"

	"github.com/machinesim/machinesim/harness/internal/provider"
	"github.com/machinesim/machinesim/simulator/wire"
)

// WithDriver is this controller with your driver in place of the simulator's. The driver reaches each
// scenario's cloud over api, from a process that can reach no real one. Scenarios that cannot be staged over
// that API are skipped, and a request that it does not model makes the verdict Error.
//
// The result is named CONTROLLER+API. It ignores Attach.
func (s Subject) WithDriver(api wire.API, newDriver func() driver.Driver) Subject {
	s.Name += "+" + api.Describe().Name
	s.driver = &provider.Driver{API: api, New: newDriver}
	return s
}

// api returns nil for nil, and for a subject on the simulator's own driver.
func (s *Subject) api() wire.API {
	if s == nil || s.driver == nil {
		return nil
	}
	return s.driver.API
}
