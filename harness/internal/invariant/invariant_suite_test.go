package invariant_test

import (
	"maps"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/machinesim/machinesim/harness/internal/dialect/mcm"
	"github.com/machinesim/machinesim/harness/internal/invariant"
	"github.com/machinesim/machinesim/reports"
)

func TestInvariant(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "invariant")
}

const (
	subject  = reports.ActorSubject
	operator = reports.ActorScenario
	cluster  = reports.ActorCluster

	holds  = false
	breaks = true
)

// script writes a record. It remembers each object's state, so that a case names only what changes.
type script struct {
	reports.Record
	now      time.Time
	machines map[string]reports.MachineState
	nodes    map[string]reports.NodeState
	pods     map[string]reports.PodState
	poolNow  reports.PoolState
}

func newScript() *script {
	return &script{
		Record: reports.Record{Settings: reports.Settings{DrainTimeout: 2 * time.Hour, MaxEvictRetries: 360, CreationTimeout: 20 * time.Minute}},
		now:    time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), machines: map[string]reports.MachineState{},
		nodes: map[string]reports.NodeState{}, pods: map[string]reports.PodState{},
	}
}

func (s *script) add(actor reports.Actor, entry reports.Entry) {
	entry.Time, entry.Actor = s.now, actor
	s.Entries = append(s.Entries, entry)
}

func (s *script) wait(d time.Duration) { s.now = s.now.Add(d) }

func with(base map[string]string, key, value string) map[string]string {
	changed := map[string]string{key: value}
	maps.Copy(changed, base)
	if changed[key] = value; value == lifted {
		delete(changed, key)
	}
	return changed
}

const lifted = "(lifted)"

func (s *script) machine(actor reports.Actor, name string, change func(*reports.MachineState)) {
	state := s.machines[name]
	state.Name = name
	change(&state)
	if s.machines[name] = state; state.Gone {
		delete(s.machines, name)
	}
	s.add(actor, reports.Entry{Machine: &state})
}

func (s *script) node(actor reports.Actor, name string, change func(*reports.NodeState)) {
	state := s.nodes[name]
	state.Name = name
	change(&state)
	s.nodes[name] = state
	s.add(actor, reports.Entry{Node: &state})
}

func (s *script) pod(actor reports.Actor, name string, change func(*reports.PodState)) {
	state := s.pods[name]
	state.Namespace, state.Name = "default", name
	change(&state)
	if s.pods[name] = state; state.Gone {
		delete(s.pods, name)
	}
	s.add(actor, reports.Entry{Pod: &state})
}

func (s *script) pool(actor reports.Actor, change func(*reports.PoolState)) {
	s.poolNow.Name = "pool"
	change(&s.poolNow)
	s.add(actor, reports.Entry{Pool: new(s.poolNow)})
}

func (s *script) request(actor reports.Actor, verb, resource, name string, status int) {
	s.add(actor, reports.Entry{Request: &reports.APIRequest{
		Verb: verb, Resource: resource, Namespace: "default", Name: name, Machine: "m1", Status: status,
	}})
}

func (s *script) cloud(actor reports.Actor, action, resource, id, machine string) {
	change := &reports.CloudChange{Action: action, Resource: resource, ID: id, Machine: machine}
	if resource == "vm" {
		change.ProviderID, change.NodeName = "sim://"+id, "node-"+machine
	}
	s.add(actor, reports.Entry{Cloud: change})
}

func (s *script) call(op, machine, code string, began time.Time) {
	s.add(subject, reports.Entry{Call: &reports.DriverCall{Op: op, Machine: machine, Code: code, Began: began}})
}

func (s *script) deleteVM(id, machine string) {
	s.deleteVMDuring("delete", s.now, id, machine)
}

func (s *script) deleteVMDuring(op string, began time.Time, id, machine string) {
	s.cloud(subject, "deleted", "vm", id, machine)
	s.Entries[len(s.Entries)-1].Cloud.During = &reports.CallInProgress{Op: op, Began: began}
	s.call(op, machine, "OK", began)
}

// running adds a Running machine of the pool, with the VM vm-NAME and the Node node-NAME. As on real clouds, the Node
// spells the provider ID in its own way.
func (s *script) running(name string) {
	s.machine(subject, name, func(m *reports.MachineState) {
		m.Pool, m.Class, m.Finalizers = "pool", s.poolNow.Class, []string{"guard"}
	})
	s.cloud(subject, "created", "vm", "vm-"+name, name)
	s.node(cluster, "node-"+name, func(n *reports.NodeState) {
		*n = reports.NodeState{Name: n.Name, VM: "vm-" + name, ProviderID: "cloud:///zone/vm-" + name, Ready: "True"}
	})
	s.machine(subject, name, func(m *reports.MachineState) {
		m.Phase, m.ProviderID, m.Labels = "Running", "sim://vm-"+name, map[string]string{"node": "node-" + name}
	})
}

func (s *script) startPod(name string) {
	s.pod(cluster, name, func(p *reports.PodState) {
		p.Node, p.Phase, p.Ready, p.Labels = "node-m1", "Running", true, map[string]string{"app": "web"}
	})
}

func (s *script) budget(name string, change func(*reports.BudgetState)) {
	state := &reports.BudgetState{Namespace: "default", Name: name, Selector: new("app=web")}
	change(state)
	s.add(operator, reports.Entry{Budget: state})
}

func (s *script) beginDeletion() {
	s.machine(operator, "m1", func(m *reports.MachineState) { m.Deleting = true })
}

func (s *script) label(actor reports.Actor, key, value string) {
	s.machine(actor, "m1", func(m *reports.MachineState) { m.Labels = with(m.Labels, key, value) })
}

func (s *script) annotate(actor reports.Actor, key, value string) {
	s.machine(actor, "m1", func(m *reports.MachineState) { m.Annotations = with(m.Annotations, key, value) })
}

func (s *script) failures() []reports.Failure {
	j := invariant.NewJudge(&s.Record, mcm.Dialect{}, nil)
	j.CatchUp(s.Entries)
	return j.Failures
}

func (s *script) violation(name string) *reports.Failure {
	for _, failure := range s.failures() {
		if failure.Check == name {
			return &failure
		}
	}
	return nil
}

// judge returns the body of a table whose cases run between a common start and a common end.
func judge(name string, before, after func(*script)) func(bool, func(*script)) {
	return func(broken bool, between func(*script)) {
		s := newScript()
		before(s)
		between(s)
		after(s)
		if broken {
			Expect(s.violation(name)).NotTo(BeNil())
		} else {
			Expect(s.violation(name)).To(BeNil())
		}
	}
}

func nothing(*script) {}
