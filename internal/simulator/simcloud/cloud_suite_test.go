package simcloud_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/internal/simulator/simcloud"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
)

func TestCloud(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "simcloud")
}

type world struct {
	*simcloud.Cloud
	now    time.Time
	nodes  []string
	events []simcloud.Event
	key    cloud.Credentials
}

func newWorld() *world {
	w := &world{now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	w.Cloud = simcloud.New(simcloud.Config{
		Now:       func() time.Time { return w.now },
		NodeNames: func() []string { return w.nodes },
		Observe: func(event simcloud.Event) {
			w.Inventory() // This would hang if events were sent under the lock.
			w.events = append(w.events, event)
		},
	})
	w.key = w.IssueCredentials("cloud")
	return w
}

func (w *world) inject(spec injection.Spec) *injection.Fault {
	defer w.FaultsChanged()
	return w.Faults().Inject(spec)
}

func (w *world) heal() {
	w.Faults().Heal()
	w.FaultsChanged()
}

func (w *world) makeVM(machine string) cloud.VM {
	return w.Begin(fault.Create, machine, "zone-a").CreateVM(cloud.VMSpec{
		Machine: machine, Zone: "zone-a",
		Make: []cloud.Part{{Resource: cloud.ResourceNIC}, {Resource: cloud.ResourceDisk, DeleteWithVM: true}},
	})
}

// ask returns why a request about a VM was refused, or nothing.
func ask(call *cloud.Call, verb cloud.Verb, key cloud.Credentials) cloud.Reason {
	if refusal := call.Admit(cloud.Request{Verb: verb, Resource: cloud.ResourceVM, KeyID: key.KeyID}); refusal != nil {
		return refusal.Reason
	}
	return ""
}

func (w *world) ask(op fault.Op, verb cloud.Verb) cloud.Reason {
	return ask(w.Begin(op, "worker-1", "zone-a"), verb, w.key)
}
