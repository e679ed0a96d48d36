package openstack

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/wire"
)

type addressPair struct {
	Address string `json:"ip_address"`
}

type portRequest struct {
	Name      string
	NetworkID string         `json:"network_id"`
	Pairs     *[]addressPair `json:"allowed_address_pairs"`
}

type port struct {
	named
	NetworkID string        `json:"network_id"`
	DeviceID  string        `json:"device_id"`
	Status    string        `json:"status"`
	Pairs     []addressPair `json:"allowed_address_pairs"`
	Tags      []string      `json:"tags"`
}

// portOf brings what is remembered of a NIC up to date, and returns it.
func (h *handler) portOf(nic cloud.Part) *port {
	p := h.ports[nic.ID]
	if p == nil {
		p = &port{named: named{nic.ID, nic.Name}, NetworkID: networkID, Pairs: []addressPair{}, Tags: []string{}}
		h.ports[nic.ID] = p
	}
	if p.DeviceID, p.Status = nic.VM, "ACTIVE"; nic.VM == "" {
		p.Status = "DOWN"
	}
	return p
}

func (h *handler) listPorts(r request) wire.Reply {
	wantedTags := strings.FieldsFunc(r.query.Get("tags"), func(c rune) bool { return c == ',' })
	var ports []*port
	for _, nic := range r.call.Parts(cloud.ResourceNIC) {
		p := h.portOf(nic)
		tagged := !slices.ContainsFunc(wantedTags, func(tag string) bool { return !slices.Contains(p.Tags, tag) })
		if tagged && r.fits("name", p.Name) && r.fits("device_id", p.DeviceID) && r.fits("network_id", p.NetworkID) {
			ports = append(ports, p)
		}
	}
	return list(h, r, "ports", ports, func(p *port) string { return p.ID }, "name", "device_id", "network_id", "tags")
}

func (h *handler) createPort(r request) wire.Reply {
	asked := r.body.Port
	if asked == nil || asked.NetworkID == "" {
		return r.fail(http.StatusBadRequest, "", "Failed to parse request. Required attribute 'network_id' not specified")
	}
	p := h.portOf(r.call.CreatePart(cloud.Part{Resource: cloud.ResourceNIC, Name: asked.Name, Machine: r.Machine}))
	p.NetworkID = asked.NetworkID
	if asked.Pairs != nil {
		p.Pairs = *asked.Pairs
	}
	return wrapped(http.StatusCreated, "port", p)
}

func (h *handler) withPort(serve func(request, *port) wire.Reply) func(request) wire.Reply {
	return func(r request) wire.Reply {
		nic, exists := h.findPart(cloud.ResourceNIC, r.id)
		if !exists {
			return r.fail(http.StatusNotFound, "PortNotFound", fmt.Sprintf("Port %s could not be found.", r.id))
		}
		return serve(r, h.portOf(nic))
	}
}

func showPort(_ request, p *port) wire.Reply { return wrapped(http.StatusOK, "port", p) }

func updatePort(r request, p *port) wire.Reply {
	if r.body.Port == nil || r.body.Port.Pairs == nil {
		return wire.NotModelled("updating anything of a port but its allowed address pairs")
	}
	p.Pairs = *r.body.Port.Pairs
	return showPort(r, p)
}

func tagPort(r request, p *port) wire.Reply {
	p.Tags = append([]string{}, r.body.Tags...)
	return wrapped(http.StatusOK, "tags", p.Tags)
}

// deletePort takes the port from a running server too, as Neutron does.
func (h *handler) deletePort(r request, p *port) wire.Reply {
	r.call.DeletePart(p.ID)
	delete(h.ports, p.ID)
	return wire.Reply{Status: http.StatusNoContent}
}
