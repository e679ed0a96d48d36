package gce

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
	"github.com/machinesim/machinesim/simulator/wire"
)

const (
	// runTime ends an operation. So does being polled twice, in case the clock stands still.
	runTime       = 2 * time.Second
	quotaExceeded = "Quota 'CPUS' exceeded. Limit: 24.0 in region europe-west1."
)

// operation reports late on a change that has already been made, or refused.
type operation struct {
	name, machine, zone string
	op                  fault.Op
	target              string
	started             time.Time
	polls               int
	refusal             *cloud.Refusal
}

// start answers a write with an operation, which ends in the refusal if there is one.
func (h *handler) start(r request, refusal *cloud.Refusal) wire.Reply {
	h.started++
	o := &operation{
		name: fmt.Sprintf("operation-%013d", h.started), machine: r.Machine, zone: r.Zone, op: fault.Create,
		target: selfLink(r.Zone, "instances", r.Machine), started: h.Cloud.Now(), refusal: refusal,
	}
	if r.Verb == cloud.Delete {
		o.op = fault.Delete
	}
	if r.Resource == cloud.ResourceDisk {
		o.target = selfLink(r.Zone, "disks", r.Machine)
	}
	bytes := len(o.machine) + len(o.zone) + len(o.target)
	h.operations.Add(o.name, o, bytes)
	if id := r.query.Get("requestId"); id != "" {
		h.requests.Add(strings.Clone(id), o, bytes)
	}
	return h.show(o)
}

func (h *handler) getOperation(r request) wire.Reply {
	o := h.operations.Get(r.name)
	if o == nil || o.zone != r.Zone {
		return r.notFound("operations")
	}
	o.polls++
	return h.show(o)
}

func (h *handler) waitForOperation(r request) wire.Reply {
	if o := h.operations.Get(r.name); o != nil {
		o.polls++
	}
	return h.getOperation(r)
}

type operationError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (h *handler) show(o *operation) wire.Reply {
	shown := struct {
		Kind        string                      `json:"kind"`
		Name        string                      `json:"name"`
		Type        string                      `json:"operationType"`
		Target      string                      `json:"targetLink"`
		SelfLink    string                      `json:"selfLink"`
		Status      string                      `json:"status"`
		ErrorStatus int                         `json:"httpErrorStatusCode,omitempty"`
		Error       map[string][]operationError `json:"error,omitempty"`
	}{
		Kind: "compute#operation", Name: o.name, Type: "insert", Target: o.target,
		SelfLink: selfLink(o.zone, "operations", o.name), Status: "RUNNING",
	}
	if o.op == fault.Delete {
		shown.Type = "delete"
	}
	if o.polls > 1 || !h.Cloud.Now().Before(o.started.Add(runTime)) {
		shown.Status = "DONE"
		if o.refusal != nil {
			var problem operationError
			shown.ErrorStatus, problem = o.problem()
			shown.Error = map[string][]operationError{"errors": {problem}}
		}
	}
	return wire.JSON(http.StatusOK, shown)
}

func (o *operation) problem() (status int, _ operationError) {
	switch o.refusal.Reason {
	case cloud.ZoneExhausted:
		return http.StatusServiceUnavailable, operationError{"ZONE_RESOURCE_POOL_EXHAUSTED", fmt.Sprintf(
			"The zone 'projects/%s/zones/%s' does not have enough resources available to fulfill the request. "+
				"Try a different zone, or try again later.", project, o.zone)}
	case cloud.QuotaExceeded:
		return http.StatusForbidden, operationError{"QUOTA_EXCEEDED", quotaExceeded}
	default:
		return o.refusal.Status, operationError{o.refusal.ID, o.refusal.Message}
	}
}
