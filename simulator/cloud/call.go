package cloud

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/machinesim/machinesim/simulator/fault"
)

// Verb is what a request does.
type Verb string

// The verbs.
const (
	Read   Verb = "read"
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
	// Place asks for room for a VM. It is apart from Create because some clouds answer it only later.
	Place Verb = "place"
	// SignIn trades credentials for a token. Only bad credentials refuse it.
	SignIn Verb = "sign-in"
)

// Request is one request of a driver to the cloud.
type Request struct {
	// Action is the API's own name for it, such as RunInstances.
	Action string
	Verb   Verb
	// Resource is empty if the request is about something else, such as an image or a token.
	Resource Resource
	// Machine and Zone are set where the request tells.
	Machine, Zone string
	// KeyID is that of the credentials which the request was seen to hold.
	KeyID string
}

// LogEntry is a request and its fate.
type LogEntry struct {
	Time time.Time
	Op   fault.Op
	Request
	// Refusal is nil if the request was admitted.
	Refusal *Refusal
}

const logLimit = 20000

// Log lists the requests in order. Of a long run it keeps at least the last 10,000.
func (c *Cloud) Log() []LogEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.log)
}

// Call is one driver call, which may take many requests. A fault counts one strike for a whole Call, and
// holds for the rest of it, so that an SDK's retries do not use it up.
type Call struct {
	cloud *Cloud
	site  fault.Site
	// struck is guarded by the cloud's lock.
	struck []*fault.Fault
}

// Begin starts a driver call. Machine and zone may be empty.
func (c *Cloud) Begin(op fault.Op, machine, zone string) *Call {
	return &Call{cloud: c, site: fault.Site{Op: op, Machine: machine, Zone: zone}}
}

// Admit checks a request's credentials, lets the faults and the zone's capacity have their say, and logs it.
// It returns nil if the request may go ahead. The methods that change the inventory check none of this.
func (call *Call) Admit(request Request) *Refusal {
	request.Machine = cmp.Or(call.site.Machine, request.Machine)
	request.Zone = cmp.Or(request.Zone, call.site.Zone)
	refusal := call.judge(request)
	c := call.cloud
	if c.config.Forgetful {
		return refusal
	}
	entry := LogEntry{c.Now(), call.site.Op, request, refusal}
	c.change(func() {
		if len(c.log) == logLimit {
			c.log = slices.Delete(c.log, 0, logLimit/2)
		}
		c.log = append(c.log, entry)
	})
	return refusal
}

func (call *Call) judge(request Request) *Refusal {
	c := call.cloud
	holder, known := c.findKey(func(k key) bool { return k.KeyID == request.KeyID })
	if !known {
		return Refuse(UnknownCredentials, request)
	}
	site := fault.Site{Op: call.site.Op, Machine: request.Machine, Zone: request.Zone}
	if f := call.ruling(site, holder); f != nil && refuses(f, site.Op, request) && call.strike(f, site) {
		return refusalBy(f, request)
	}
	if request.Verb == Place && c.isFull(request.Zone) {
		return Refuse(ZoneExhausted, request)
	}
	return nil
}

// ruling is the one fault that may refuse this call: the one that has, or else the oldest that could.
// It may wait for a later request of the call, and younger faults wait with it.
func (call *Call) ruling(site fault.Site, holder key) *fault.Fault {
	call.cloud.mu.Lock()
	struck := slices.Clone(call.struck)
	call.cloud.mu.Unlock()
	for _, f := range struck {
		if !f.Ended() && bearsOn(f, site.Op, holder) {
			return f
		}
	}
	board := call.cloud.config.Faults
	site.Secret = holder.Secret
	kinds := slices.Collect(maps.Keys(reasons()))
	for _, f := range board.History() {
		site.Resource = f.Resource
		if slices.Contains(kinds, f.Kind) && bearsOn(f, site.Op, holder) && slices.Contains(board.Matching(site, f.Kind), f) {
			return f
		}
	}
	return nil
}

func (call *Call) strike(f *fault.Fault, site fault.Site) bool {
	c := call.cloud
	c.mu.Lock()
	held := slices.Contains(call.struck, f)
	c.mu.Unlock()
	if !held && c.config.Faults.Strike(f, site) {
		c.change(func() { call.struck = append(call.struck, f) })
		return true
	}
	return held
}

// bearsOn says whether a fault can refuse some request of such a call.
func bearsOn(f *fault.Fault, op fault.Op, holder key) bool {
	switch f.Kind {
	case fault.CredentialsExpired:
		return !slices.Contains(holder.outdates, f)
	case fault.ZoneExhausted, fault.QuotaExceeded:
		return op == fault.Create || f.Op == op
	case fault.PartialCreate:
		return op == fault.Create
	case fault.Uninitialized:
		return op == fault.Initialize
	case fault.CloudError:
		return f.Resource == "" || Resource(f.Resource) == ResourceVM || op == fault.Create || op == fault.Delete
	default:
		return true
	}
}

// refuses says whether this is the request that a fault was waiting for.
func refuses(f *fault.Fault, op fault.Op, request Request) bool {
	if request.Verb == SignIn {
		return f.Kind == fault.CredentialsExpired
	}
	switch f.Kind {
	case fault.ZoneExhausted, fault.QuotaExceeded:
		return request.Verb == Place || op != fault.Create
	case fault.PartialCreate:
		return request.Verb == Create && request.Resource == ResourceVM
	case fault.Uninitialized:
		return request.Verb == Update
	case fault.CloudError:
		if request.Resource == "" || (f.Resource != "" && Resource(f.Resource) != request.Resource) {
			return false
		}
		// It answers the request that the call is for, not the look-ups around it.
		return (op != fault.Create || request.Verb == Create) && (op != fault.Delete || request.Verb == Delete)
	default:
		return true
	}
}

// Forestalls says whether a cloud fault, injected before later, stands to refuse a driver call that is
// made with this Secret. Whoever stages faults above the driver asks, because the older fault applies.
func (c *Cloud) Forestalls(later *fault.Fault, site fault.Site, secret map[string][]byte) bool {
	holder, known := c.keyIn(secret)
	if !known {
		return false
	}
	history := c.config.Faults.History()
	f := c.Begin(site.Op, site.Machine, site.Zone).ruling(site, holder)
	return f != nil && site.Op != fault.Volumes && slices.Index(history, f) < slices.Index(history, later)
}

func (c *Cloud) isFull(zone string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	room, limited := c.capacity[zone]
	if !limited || room == Unlimited {
		return false
	}
	for _, vm := range c.vms {
		if vm.Zone == zone && !vm.Foreign && !vm.stillborn {
			room--
		}
	}
	return room <= 0
}
