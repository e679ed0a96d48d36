package scenario

import (
	"cmp"
	"strconv"
	"time"

	"github.com/machinesim/machinesim/simulator/fault"
)

// Inject puts a fault in force. fault.Catalog says which fields each kind takes.
type Inject struct {
	Fault fault.Kind `key:"fault,required" words:"fault" doc:"The kind of fault."`

	Machine  string   `key:"machine" doc:"Only this machine."`
	Pool     string   `key:"pool" doc:"Only this pool's machines."`
	Zone     string   `key:"zone" doc:"Only this zone."`
	Op       fault.Op `key:"op" words:"driver call" doc:"Only this driver call."`
	Secret   string   `key:"secret" doc:"Only the credentials of this Secret."`
	Verb     string   `key:"verb" words:"API verb" doc:"Only API requests with this verb."`
	Resource string   `key:"resource" doc:"In the cloud: vm, nic or disk. In the API, as in RBAC: machines, pods/eviction."`
	Cluster  string   `key:"cluster" words:"cluster" doc:"Only the control (Machines) or the target (Nodes) cluster."`

	Code    string        `key:"code" words:"code" doc:"The driver's machine code (none: a plain Go error)."`
	ID      string        `key:"id" doc:"The cloud's error identifier."`
	Type    string        `key:"type" doc:"The Node condition's type."`
	Status  string        `key:"status" doc:"An HTTP status; for node-condition, the condition's status (True)."`
	State   string        `key:"state" words:"VM state" doc:"The VM's state."`
	Message string        `key:"message,blank" doc:"The error's text."`
	Delay   time.Duration `key:"delay,positive" doc:"How late."`

	Times    int           `key:"times,positive" doc:"It stops after this many strikes."`
	For      time.Duration `key:"for,positive" doc:"It ends after this long."`
	Optional bool          `key:"optional" doc:"It is no error if this never fires."`
}

// Spec is the fault as the simulator takes it.
func (i Inject) Spec() fault.Spec {
	spec := fault.Spec{
		Kind: i.Fault, Machine: i.Machine, Pool: i.Pool, Zone: i.Zone, Op: i.Op, Secret: i.Secret,
		Resource: i.Resource, Verb: i.Verb, Cluster: i.Cluster, Times: i.Times, For: i.For, Delay: i.Delay,
		Code: i.Code, ID: i.ID, Message: i.Message, State: i.State, ConditionType: i.Type,
	}
	if i.Fault == fault.NodeCondition {
		spec.ConditionStatus = cmp.Or(i.Status, "True")
	} else {
		spec.HTTPStatus, _ = strconv.Atoi(i.Status) // The checker has refused what is not a number.
	}
	return spec
}

// Describe is the catalog's entry for the fault.
func (i Inject) Describe() fault.Description {
	kind, _ := fault.Describe(i.Fault)
	return kind
}
