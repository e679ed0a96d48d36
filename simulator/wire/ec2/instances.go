package ec2

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/wire"
	"github.com/machinesim/machinesim/simulator/wire/internal/paging"
)

const (
	// afterlife is how long EC2 goes on showing a terminated instance.
	afterlife   = time.Hour
	largestPage = 1000
)

type state struct {
	Code int    `xml:"code"`
	Name string `xml:"name"`
}

var (
	pending      = state{0, "pending"}
	running      = state{16, "running"}
	shuttingDown = state{32, "shutting-down"}
	terminated   = state{48, "terminated"}
	stopped      = state{80, "stopped"}
)

type tag struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

type instance struct {
	ID              string             `xml:"instanceId"`
	State           state              `xml:"instanceState"`
	PrivateDNSName  string             `xml:"privateDnsName"`
	PrivateIP       string             `xml:"privateIpAddress,omitempty"`
	LaunchTime      time.Time          `xml:"launchTime"`
	Zone            string             `xml:"placement>availabilityZone"`
	SubnetID        string             `xml:"subnetId,omitempty"`
	SourceDestCheck bool               `xml:"sourceDestCheck"`
	RootDeviceName  string             `xml:"rootDeviceName"`
	Devices         []device           `xml:"blockDeviceMapping>item"`
	Tags            []tag              `xml:"tagSet>item"`
	NICs            []networkInterface `xml:"networkInterfaceSet>item"`
}

type device struct {
	Name                string `xml:"deviceName"`
	VolumeID            string `xml:"ebs>volumeId"`
	DeleteOnTermination bool   `xml:"ebs>deleteOnTermination"`
}

type reservation struct {
	ID        string     `xml:"reservationId"`
	Instances []instance `xml:"instancesSet>item"`
}

type tombstone struct {
	instance
	until time.Time
}

func reserve(i instance) reservation {
	return reservation{"r" + strings.TrimPrefix(i.ID, "i"), []instance{i}}
}

func tagSet(tags map[string]string) []tag {
	var set []tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		set = append(set, tag{key, tags[key]})
	}
	return set
}

func remainsOf(vm cloud.VM) instance {
	return instance{ID: vm.ID, State: terminated, LaunchTime: vm.Created.UTC(), Zone: vm.Zone, RootDeviceName: rootDevice, Tags: tagSet(vm.Tags)}
}

func (h *handler) instanceOf(vm cloud.VM, all cloud.Inventory) instance {
	shown := remainsOf(vm)
	shown.PrivateDNSName, shown.PrivateIP, shown.SubnetID = vm.NodeName, vm.Address(), subnetPrefix+vm.Zone
	// EC2 has no failed state: it stops an instance whose host has failed.
	if shown.State = running; vm.State != cloud.Running {
		shown.State = stopped
	}
	for _, nic := range all.NICs {
		if nic.VM == vm.ID {
			shown.NICs = append(shown.NICs, h.interfaceOf(nic, all))
			shown.SourceDestCheck = shown.NICs[0].SourceDestCheck
		}
	}
	for _, disk := range all.Disks {
		if disk.VM == vm.ID {
			shown.Devices = append(shown.Devices, device{cmp.Or(disk.Name, rootDevice), disk.ID, disk.DeleteWithVM})
		}
	}
	return shown
}

func (i instance) attributes() attributes {
	return attributes{
		"instance-id": i.ID, "instance-state-name": i.State.Name, "instance-state-code": fmt.Sprint(i.State.Code),
		"availability-zone": i.Zone, "subnet-id": i.SubnetID, "private-dns-name": i.PrivateDNSName, "private-ip-address": i.PrivateIP,
	}
}

// instances lists these VMs and the recently terminated ones, by id.
func (h *handler) instances(vms []cloud.VM) []instance {
	all, now := h.Cloud.Inventory(), h.Cloud.Now()
	var shown []instance
	for _, vm := range vms {
		shown = append(shown, h.instanceOf(vm, all))
	}
	for t := range h.terminated.Values() {
		if now.Before(t.until) {
			shown = append(shown, t.instance)
		}
	}
	slices.SortFunc(shown, func(a, b instance) int { return cmp.Compare(a.ID, b.ID) })
	return shown
}

// pick keeps the instances with these ids. One id that is unknown fails the whole request.
func pick(all []instance, ids []string) ([]instance, *wire.Reply) {
	for _, id := range ids {
		if !strings.HasPrefix(id, "i-") {
			return nil, new(failure(http.StatusBadRequest, "InvalidInstanceID.Malformed", fmt.Sprintf("Invalid id: %q", id)))
		}
		if !slices.ContainsFunc(all, func(i instance) bool { return i.ID == id }) {
			return nil, new(noSuchInstance(id))
		}
	}
	return slices.DeleteFunc(all, func(i instance) bool { return len(ids) > 0 && !slices.Contains(ids, i.ID) }), nil
}

func noSuchInstance(id string) wire.Reply {
	return failure(http.StatusBadRequest, "InvalidInstanceID.NotFound", fmt.Sprintf("The instance ID '%s' does not exist", id))
}

func (h *handler) describeInstances(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	filters, ids := q.filters(), q.list("InstanceId")
	if name, found := unknownFilter(filters, instance{}.attributes()); found {
		return wire.NotModelled("the DescribeInstances filter " + name)
	}
	matching, refusal := pick(h.instances(call.VMs()), ids)
	if refusal != nil {
		return *refusal
	}
	matching = slices.DeleteFunc(matching, func(i instance) bool { return !passes(filters, i.attributes(), i.Tags) })
	var result struct {
		Reservations []reservation `xml:"reservationSet>item"`
		NextToken    string        `xml:"nextToken,omitempty"`
	}
	if len(ids) == 0 {
		size := paging.Size(q["MaxResults"], h.PageSize, largestPage)
		matching, result.NextToken = paging.After(matching, func(i instance) string { return i.ID }, q["NextToken"], size)
	}
	for _, i := range matching {
		result.Reservations = append(result.Reservations, reserve(i))
	}
	return success(request, result)
}

func (h *handler) terminateInstances(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	ids := q.list("InstanceId")
	if len(ids) == 0 {
		return failure(http.StatusBadRequest, "InvalidParameterCombination", "No instances specified")
	}
	doomed, refusal := pick(h.instances(h.Cloud.Inventory().VMs), ids)
	if refusal != nil {
		return *refusal
	}
	type change struct {
		ID       string `xml:"instanceId"`
		Current  state  `xml:"currentState"`
		Previous state  `xml:"previousState"`
	}
	var result struct {
		Changes []change `xml:"instancesSet>item"`
	}
	for _, i := range doomed {
		current := terminated
		if vm, exists := h.Cloud.VM(i.ID); exists {
			call.DeleteVM(i.ID)
			h.bury(remainsOf(vm))
			current = shuttingDown
		}
		result.Changes = append(result.Changes, change{i.ID, current, i.State})
	}
	return success(request, result)
}

// bury moves what is known of a terminated instance to where it is forgotten in time.
func (h *handler) bury(remains instance) {
	h.terminated.Add(remains.ID, tombstone{remains, h.Cloud.Now().Add(afterlife)}, remains.bytes())
	for token, l := range h.launches {
		if l.remains.ID == remains.ID {
			delete(h.launches, token)
			h.pastLaunches.Add(token, l, l.remains.bytes())
		}
	}
	cloud.ForgetGone(h.Cloud, h.nics)
}

func (i instance) bytes() int {
	bytes := len(i.Zone)
	for _, t := range i.Tags {
		bytes += int(reflect.TypeFor[tag]().Size()) + len(t.Key) + len(t.Value)
	}
	return bytes
}

func (h *handler) createTags(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	for _, id := range q.list("ResourceId") {
		if !strings.HasPrefix(id, "i-") {
			return wire.NotModelled("CreateTags on anything but an instance")
		}
		vm, exists := h.Cloud.VM(id)
		if !exists {
			return noSuchInstance(id)
		}
		tags := map[string]string{}
		maps.Copy(tags, vm.Tags)
		maps.Copy(tags, q.tags())
		call.Retag(id, tags[nameTag], tags)
	}
	return done(request)
}

func (h *handler) modifyInstance(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	for _, nic := range call.Parts(cloud.ResourceNIC) {
		if nic.VM != "" && nic.VM == q["InstanceId"] {
			return h.setSourceDestCheck(nic.ID, request, q)
		}
	}
	return noSuchInstance(q["InstanceId"])
}
