package ec2

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/wire"
	"github.com/machinesim/machinesim/simulator/wire/internal/paging"
)

type nicSettings struct {
	unchecked    bool
	ipv6Prefixes []string
	tags         map[string]string
	clientToken  string
}

type networkInterface struct {
	ID              string       `xml:"networkInterfaceId"`
	SubnetID        string       `xml:"subnetId"`
	Status          string       `xml:"status"`
	Type            string       `xml:"interfaceType"`
	SourceDestCheck bool         `xml:"sourceDestCheck"`
	Attachment      *attachment  `xml:"attachment"`
	IPv6Prefixes    []ipv6Prefix `xml:"ipv6PrefixSet>item"`
	Tags            []tag        `xml:"tagSet>item"`
}

type ipv6Prefix struct {
	Prefix string `xml:"ipv6Prefix"`
}

type attachment struct {
	ID                  string `xml:"attachmentId"`
	InstanceID          string `xml:"instanceId"`
	DeviceIndex         int    `xml:"deviceIndex"`
	Status              string `xml:"status"`
	DeleteOnTermination bool   `xml:"deleteOnTermination"`
}

func (h *handler) settings(id string) *nicSettings {
	if h.nics[id] == nil {
		h.nics[id] = &nicSettings{}
	}
	return h.nics[id]
}

func (h *handler) findNIC(id string) (cloud.Part, bool) {
	if id != "" {
		for _, nic := range h.Cloud.Inventory().NICs {
			if nic.ID == id {
				return nic, true
			}
		}
	}
	return cloud.Part{}, false
}

func (h *handler) interfaceOf(nic cloud.Part, all cloud.Inventory) networkInterface {
	settings := h.settings(nic.ID)
	shown := networkInterface{
		ID: nic.ID, SubnetID: subnetPrefix + nic.Zone, Status: "available", Type: "interface",
		SourceDestCheck: !settings.unchecked, Tags: tagSet(settings.tags),
	}
	for _, prefix := range settings.ipv6Prefixes {
		shown.IPv6Prefixes = append(shown.IPv6Prefixes, ipv6Prefix{prefix})
	}
	if nic.VM != "" {
		shown.Status = "in-use"
		shown.Attachment = &attachment{"eni-attach" + strings.TrimPrefix(nic.ID, "eni"), nic.VM, 0, "attached", nic.DeleteWithVM}
		for _, other := range all.NICs {
			if other.VM == nic.VM && other.ID < nic.ID {
				shown.Attachment.DeviceIndex++
			}
		}
	}
	return shown
}

func (n networkInterface) attributes() attributes {
	known := attributes{"network-interface-id": n.ID, "subnet-id": n.SubnetID, "status": n.Status, "attachment.instance-id": ""}
	if n.Attachment != nil {
		known["attachment.instance-id"] = n.Attachment.InstanceID
	}
	return known
}

func noSuchNIC(id string) wire.Reply {
	return failure(http.StatusBadRequest, "InvalidNetworkInterfaceID.NotFound", fmt.Sprintf("The networkInterface ID '%s' does not exist", id))
}

func nicInUse(id string) wire.Reply {
	return failure(http.StatusBadRequest, "InvalidNetworkInterface.InUse", fmt.Sprintf("Interface %s is in use.", id))
}

func (h *handler) createNIC(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	type result struct {
		Interface networkInterface `xml:"networkInterface"`
	}
	all := h.Cloud.Inventory()
	for _, nic := range all.NICs {
		if q["ClientToken"] != "" && h.settings(nic.ID).clientToken == q["ClientToken"] {
			return success(request, result{h.interfaceOf(nic, all)})
		}
	}
	tags := q.tagsFor("network-interface")
	nic := call.CreatePart(cloud.Part{Resource: cloud.ResourceNIC, Machine: tags[nameTag], Zone: h.launchZone(q)})
	h.nics[nic.ID] = &nicSettings{tags: tags, clientToken: q["ClientToken"]}
	return success(request, result{h.interfaceOf(nic, all)})
}

func (h *handler) describeNICs(_ *cloud.Call, request cloud.Request, q query) wire.Reply {
	filters, ids, all := q.filters(), q.list("NetworkInterfaceId"), h.Cloud.Inventory()
	if name, found := unknownFilter(filters, networkInterface{}.attributes()); found {
		return wire.NotModelled("the DescribeNetworkInterfaces filter " + name)
	}
	for _, id := range ids {
		if _, exists := h.findNIC(id); !exists {
			return noSuchNIC(id)
		}
	}
	var result struct {
		Interfaces []networkInterface `xml:"networkInterfaceSet>item"`
		NextToken  string             `xml:"nextToken,omitempty"`
	}
	for _, nic := range all.NICs {
		if shown := h.interfaceOf(nic, all); (len(ids) == 0 || slices.Contains(ids, nic.ID)) && passes(filters, shown.attributes(), shown.Tags) {
			result.Interfaces = append(result.Interfaces, shown)
		}
	}
	if len(ids) == 0 {
		size := paging.Size(q["MaxResults"], h.PageSize, largestPage)
		result.Interfaces, result.NextToken = paging.After(result.Interfaces, func(n networkInterface) string { return n.ID }, q["NextToken"], size)
	}
	return success(request, result)
}

func (h *handler) deleteNIC(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	switch nic, exists := h.findNIC(q["NetworkInterfaceId"]); {
	case !exists:
		return noSuchNIC(q["NetworkInterfaceId"])
	case nic.VM != "":
		return nicInUse(nic.ID)
	default:
		call.DeletePart(nic.ID)
		delete(h.nics, nic.ID)
		return done(request)
	}
}

func (h *handler) modifyNIC(call *cloud.Call, request cloud.Request, q query) wire.Reply {
	id := q["NetworkInterfaceId"]
	if _, exists := h.findNIC(id); !exists {
		return noSuchNIC(id)
	}
	if value, ok := q["Attachment.DeleteOnTermination"]; ok {
		call.SetDeleteWithVM(id, value == "true")
		return done(request)
	}
	return h.setSourceDestCheck(id, request, q)
}

func (h *handler) setSourceDestCheck(nicID string, request cloud.Request, q query) wire.Reply {
	value, ok := q["SourceDestCheck.Value"]
	if !ok {
		return wire.NotModelled(request.Action + " of this attribute")
	}
	h.settings(nicID).unchecked = value == "false"
	return done(request)
}

func (h *handler) assignIPv6(_ *cloud.Call, request cloud.Request, q query) wire.Reply {
	const mostPrefixes = 50
	id := q["NetworkInterfaceId"]
	if _, exists := h.findNIC(id); !exists {
		return noSuchNIC(id)
	}
	count, err := strconv.Atoi(q["Ipv6PrefixCount"])
	if err != nil {
		return wire.NotModelled("AssignIpv6Addresses without Ipv6PrefixCount")
	}
	settings := h.settings(id)
	had := len(settings.ipv6Prefixes)
	if count < 1 || count > mostPrefixes-had {
		return failure(http.StatusBadRequest, "InvalidParameterValue", "The number of prefixes is out of range.")
	}
	for i := range count {
		settings.ipv6Prefixes = append(settings.ipv6Prefixes, fmt.Sprintf("2001:db8:%s:0:%x::/80", id[len(id)-4:], had+i))
	}
	return success(request, struct {
		ID       string   `xml:"networkInterfaceId"`
		Prefixes []string `xml:"assignedIpv6PrefixSet>item"`
	}{id, settings.ipv6Prefixes[had:]})
}
