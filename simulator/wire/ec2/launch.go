package ec2

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/wire"
)

const rootDevice = "/dev/xvda"

type launch struct {
	// parameters is their digest.
	parameters string
	remains    instance
}

func (h *handler) launchZone(q query) string {
	existing, _ := h.findNIC(q["NetworkInterface.1.NetworkInterfaceId"])
	subnet := cmp.Or(q["SubnetId"], q["NetworkInterface.1.SubnetId"])
	return cmp.Or(q["Placement.AvailabilityZone"], existing.Zone, strings.TrimPrefix(subnet, subnetPrefix), region+"a")
}

func (h *handler) runInstances(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	if earlier := cmp.Or(h.launches[q["ClientToken"]], h.pastLaunches.Get(q["ClientToken"])); earlier != nil {
		if earlier.parameters != launchDigest(q) {
			return failure(http.StatusBadRequest, "IdempotentParameterMismatch",
				"Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")
		}
		return success(request, h.relaunch(earlier.remains))
	}
	if q["MinCount"] != "1" || q["MaxCount"] != "1" || q["ImageId"] == "" {
		return wire.NotModelled("RunInstances of other than one instance from an image")
	}
	userData, err := base64.StdEncoding.DecodeString(q["UserData"])
	if err != nil {
		return failure(http.StatusBadRequest, "InvalidParameterValue", "Invalid BASE64 encoding of user data.")
	}
	spec := cloud.VMSpec{Machine: request.Machine, Zone: request.Zone, Tags: q.tagsFor("instance"), UserData: string(userData)}
	interfaces := q.structures("NetworkInterface")
	if len(interfaces) == 0 {
		interfaces = []query{{}}
	}
	for _, item := range interfaces {
		id := item["NetworkInterfaceId"]
		switch nic, exists := h.findNIC(id); {
		case id == "":
			spec.Make = append(spec.Make, cloud.Part{Resource: cloud.ResourceNIC, DeleteWithVM: item["DeleteOnTermination"] != "false"})
		case !exists:
			return noSuchNIC(id)
		case nic.VM != "":
			return nicInUse(id)
		default:
			spec.Attach = append(spec.Attach, id)
		}
	}
	spec.Make = append(spec.Make, disks(q)...)
	placement := request
	placement.Verb = cloud.Place
	if refusal := call.Admit(placement); refusal != nil {
		return h.Refuse(wire.Operation{Request: request}, refusal)
	}
	vm := call.CreateVM(spec)
	for _, nic := range call.Parts(cloud.ResourceNIC) {
		if nic.VM == vm.ID && !slices.Contains(spec.Attach, nic.ID) {
			h.settings(nic.ID).tags = q.tagsFor("network-interface")
		}
	}
	if token := q["ClientToken"]; token != "" {
		h.launches[token] = &launch{launchDigest(q), remainsOf(vm)}
	}
	launched := h.instanceOf(vm, h.Cloud.Inventory())
	launched.State = pending
	return success(request, reserve(launched))
}

// disks has the root volume first, which the image brings even if no mapping names it.
func disks(q query) []cloud.Part {
	parts := []cloud.Part{{Resource: cloud.ResourceDisk, Name: rootDevice, DeleteWithVM: true}}
	for _, mapping := range q.structures("BlockDeviceMapping") {
		part := cloud.Part{Resource: cloud.ResourceDisk, Name: mapping["DeviceName"], DeleteWithVM: mapping["Ebs.DeleteOnTermination"] != "false"}
		if part.Name == rootDevice {
			parts[0] = part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// launchDigest lets tags come in any order, since drivers keep them in maps.
func launchDigest(q query) string {
	untagged := maps.Clone(q)
	maps.DeleteFunc(untagged, func(name, _ string) bool { return strings.HasPrefix(name, "TagSpecification.") })
	return digest(fmt.Sprintf("%q %q", untagged, q.tagsFor("instance"))) // Maps print in the order of their keys.
}

// relaunch answers a repeated token with the first instance as it is now, even if that is terminated.
func (h *handler) relaunch(first instance) reservation {
	if vm, exists := h.Cloud.VM(first.ID); exists {
		return reserve(h.instanceOf(vm, h.Cloud.Inventory()))
	}
	return reserve(first)
}
