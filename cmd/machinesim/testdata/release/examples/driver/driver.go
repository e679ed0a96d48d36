// Package driver is a driver that retries on its own, here to show how one is tested under MCM's controllers.
package driver

import (
	"context"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/status"
)

// Retrying hides a short spell of throttling from the controller, as a cloud's SDK does.
type Retrying struct{ driver.Driver }

// CreateMachine tries up to four times.
func (r Retrying) CreateMachine(ctx context.Context, request *driver.CreateMachineRequest) (*driver.CreateMachineResponse, error) {
	for pause := 10 * time.Second; ; pause *= 2 {
		response, err := r.Driver.CreateMachine(ctx, request)
		if refusal, _ := status.FromError(err); err == nil || refusal.Code() != codes.Unavailable || pause > time.Minute {
			return response, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
