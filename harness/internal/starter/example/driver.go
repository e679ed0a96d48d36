// Package example is a small driver for OpenStack that keeps the contract. Delete it once the test runs yours.
package example

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
)

// Driver implements driver.Driver.
type Driver struct{}

// CreateMachine returns the Machine's server once it is active, and makes it if need be.
func (Driver) CreateMachine(ctx context.Context, request *driver.CreateMachineRequest) (*driver.CreateMachineResponse, error) {
	cloud, err := signIn(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return nil, err
	}
	name := request.Machine.Name
	found, err := cloud.server(ctx, name)
	if err == nil && found != nil && found.Status == "ERROR" {
		found, err = nil, cloud.delete(ctx, found.ID)
	}
	if err == nil && found == nil {
		err = cloud.create(ctx, name, request.Secret.Data["userData"])
	}
	// Waiting until a look-up by name shows the server keeps a retry from making a second one.
	for deadline := time.After(5 * time.Minute); err == nil && (found == nil || found.Status == "BUILD"); {
		select {
		case <-ctx.Done():
			err = failure(codes.Canceled, ctx.Err())
		case <-deadline:
			err = failure(codes.DeadlineExceeded, errors.New("the server did not become active"))
		case <-time.After(5 * time.Second):
			found, err = cloud.server(ctx, name)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case found.Status == "ERROR" && strings.Contains(found.Fault.Message, "No valid host"):
		return nil, failure(codes.ResourceExhausted, errors.New(found.Fault.Message))
	case found.Status == "ERROR":
		return nil, failure(codes.Internal, errors.New("the server failed: "+found.Fault.Message))
	}
	return &driver.CreateMachineResponse{ProviderID: cloud.providerID(*found), NodeName: name}, nil
}

// InitializeMachine is optional.
func (Driver) InitializeMachine(context.Context, *driver.InitializeMachineRequest) (*driver.InitializeMachineResponse, error) {
	return nil, failure(codes.Unimplemented, errors.New("a server needs no initialization"))
}

// GetMachineStatus looks the server up by name.
func (Driver) GetMachineStatus(ctx context.Context, request *driver.GetMachineStatusRequest) (*driver.GetMachineStatusResponse, error) {
	cloud, err := signIn(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return nil, err
	}
	found, err := cloud.server(ctx, request.Machine.Name)
	if err != nil {
		return nil, err
	}
	// MCM would adopt a server whose creation has not succeeded. NotFound sends it to CreateMachine instead.
	if found == nil || request.Machine.Spec.ProviderID == "" && (found.Status == "ERROR" || found.Status == "BUILD") {
		return nil, failure(codes.NotFound, errors.New("the machine has no server"))
	}
	return &driver.GetMachineStatusResponse{ProviderID: cloud.providerID(*found), NodeName: found.Name}, nil
}

// DeleteMachine deletes the server with the Machine's provider ID or, without one, all of its name.
func (Driver) DeleteMachine(ctx context.Context, request *driver.DeleteMachineRequest) (*driver.DeleteMachineResponse, error) {
	cloud, err := signIn(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return nil, err
	}
	servers, err := cloud.servers(ctx, request.Machine.Name)
	if err != nil {
		return nil, err
	}
	for _, server := range servers {
		if id := request.Machine.Spec.ProviderID; id == "" || id == cloud.providerID(server) {
			if err := cloud.delete(ctx, server.ID); err != nil {
				return nil, err
			}
		}
	}
	return &driver.DeleteMachineResponse{}, nil
}

// ListMachines lists the cluster's servers.
func (Driver) ListMachines(ctx context.Context, request *driver.ListMachinesRequest) (*driver.ListMachinesResponse, error) {
	cloud, err := signIn(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return nil, err
	}
	servers, err := cloud.servers(ctx, "")
	if err != nil {
		return nil, err
	}
	machines := map[string]string{}
	for _, server := range servers {
		machines[cloud.providerID(server)] = server.Name
	}
	return &driver.ListMachinesResponse{MachineList: machines}, nil
}

// GetVolumeIDs picks out Cinder's volumes.
func (Driver) GetVolumeIDs(_ context.Context, request *driver.GetVolumeIDsRequest) (*driver.GetVolumeIDsResponse, error) {
	response := &driver.GetVolumeIDsResponse{}
	for _, volume := range request.PVSpecs {
		if volume.CSI != nil && volume.CSI.Driver == "cinder.csi.openstack.org" {
			response.VolumeIDs = append(response.VolumeIDs, volume.CSI.VolumeHandle)
		}
	}
	return response, nil
}
