package scenario

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/machinesim/machinesim/simulator/fault"
)

// Step is one verb with its argument: exactly one of the pointers is set.
type Step struct {
	// Line is where it starts in its file.
	Line int

	Create   *Create        `key:"create" doc:"Makes a machine, pool, workload, budget or stray VM. It does not wait."`
	Delete   *Delete        `key:"delete" doc:"Deletes something. It does not wait."`
	Scale    *Scale         `key:"scale" doc:"Changes a pool's size."`
	Rollout  *Rollout       `key:"rollout" doc:"Gives a pool another class, which replaces its machines."`
	Label    *Edit          `key:"label" doc:"Sets and removes labels."`
	Annotate *Edit          `key:"annotate" doc:"Sets and removes annotations."`
	Apply    *Manifest      `key:"apply" doc:"Creates or updates a Kubernetes object."`
	Patch    *Patch         `key:"patch" doc:"Sends a merge patch."`
	Inject   *Inject        `key:"inject" doc:"Puts a fault in force."`
	Heal     *string        `key:"heal" words:"fault to heal" doc:"Ends the faults of one kind, or all."`
	Rotate   *Rotate        `key:"rotate" doc:"Puts new, valid credentials into a Secret."`
	Restart  *string        `key:"restart" words:"thing to restart" doc:"The controller dies at once and loses its memory."`
	Wait     *time.Duration `key:"wait" doc:"Lets time pass."`
	Mark     *string        `key:"mark" doc:"Names this moment, for since."`
	When     *When          `key:"when" doc:"Arms a trigger, and goes on."`
	Expect   *Expect        `key:"expect" doc:"One subject and the facts about it."`
}

// Words with a fixed meaning in steps.
const (
	// HealAll as the argument of heal ends every fault.
	HealAll = "all"
	// Controller is the argument of restart.
	Controller = "controller"
	// rotateDefault is the argument of rotate that means the default Secret.
	rotateDefault = "credentials"
	// Before and After are the values of a trigger's At.
	Before = "before"
	After  = "after"
)

// Create makes one thing. In a file, its kind is the key of its name: {pool: pool-a, replicas: 2}.
type Create struct {
	Machine  *Machine
	Pool     *Pool
	Workload *Workload
	Budget   *Budget
	VM       *VM
}

// VM is a stray VM, which no controller made.
type VM struct {
	Name string `key:"name,required" doc:"The machine name that it is tagged with."`
	Zone string `key:"zone" doc:"Its zone (the first zone)."`
}

// Target names an object. Exactly one of the first six fields is set.
type Target struct {
	Machine   string `key:"machine" doc:"A machine's name, or POOL/N."`
	Pool      string `key:"pool" doc:"A pool's name."`
	Node      string `key:"node" doc:"The machine whose VM's Node is meant."`
	Workload  string `key:"workload" doc:"A workload's name."`
	Budget    string `key:"budget" doc:"A budget's name."`
	Object    string `key:"object" doc:"Any object, as KIND/NAME."`
	Namespace string `key:"namespace" doc:"The object's namespace (default)."`
}

// KindAndName splits Object. Only an expectation may leave out the name.
func (t Target) KindAndName() (kind, name string) {
	kind, name, _ = strings.Cut(t.Object, "/")
	return kind, name
}

// Kind is the target's kind in the API. It is empty for a workload, whose kind is in its declaration.
func (t Target) Kind() string {
	switch {
	case t.Machine != "":
		return "Machine"
	case t.Pool != "":
		return "MachineDeployment"
	case t.Node != "":
		return "Node"
	case t.Budget != "":
		return "PodDisruptionBudget"
	}
	kind, _ := t.KindAndName()
	return kind
}

// IsKind says whether Object names that kind, however it is spelled.
func (t Target) IsKind(kind string) bool {
	written, _ := t.KindAndName()
	return spelledAsKind(written, []string{kind}) == kind
}

// Target is what the step acts on. It is false for a verb that takes none.
func (s *Step) Target() (Target, bool) {
	switch {
	case s.Delete != nil:
		return s.Delete.Target, true
	case s.Patch != nil:
		return s.Patch.Target, true
	case s.Label != nil || s.Annotate != nil:
		return cmp.Or(s.Label, s.Annotate).Target, true
	}
	return Target{}, false
}

// PoolMember splits a machine's name of the form POOL/N.
func PoolMember(machine string) (pool string, index int, ok bool) {
	pool, number, _ := strings.Cut(machine, "/")
	index, err := strconv.Atoi(number)
	return pool, index, err == nil && index >= 0 && strconv.Itoa(index) == number
}

// Delete deletes its target.
type Delete struct {
	Target
	Force           bool     `key:"force" doc:"First puts the label force-deletion on that object alone."`
	IgnoreBudgets   []string `key:"ignoreBudgets" doc:"First puts the annotation that overrides these budgets, each NAME or NAMESPACE/NAME."`
	StripFinalizers bool     `key:"stripFinalizers" doc:"Also removes its finalizers."`
}

// Scale changes a pool's size.
type Scale struct {
	Pool     string `key:"pool,required" doc:"A pool's name."`
	Replicas int    `key:"replicas,required" limit:"machines" doc:"Its new size."`
	Force    bool   `key:"force" doc:"Labels the pool force-deletion until the scaling is done."`
}

// Rollout gives a pool another class.
type Rollout struct {
	Pool  string `key:"pool,required" doc:"A pool's name."`
	Class string `key:"class" doc:"A class that exists (a new copy of the pool's)."`
}

// Edit changes its target's labels or annotations.
type Edit struct {
	Target
	Set    map[string]string `key:"set" doc:"Keys to set, with their values."`
	Remove []string          `key:"remove" doc:"Keys to remove."`
}

// Patch is a JSON merge patch of its target.
type Patch struct {
	Target
	Merge       Fields `key:"merge,required" doc:"The merge patch. A null removes a field."`
	Subresource string `key:"subresource" words:"subresource" doc:"The subresource to patch."`
}

// Rotate renews the credentials in a Secret. In a file, the zero value is the word "credentials".
type Rotate struct {
	Secret string `key:"secret,required" doc:"The Secret's name."`
}

// SecretName is the Secret, with its default.
func (r Rotate) SecretName() string { return cmp.Or(r.Secret, DefaultSecret) }

// When is a trigger. It has one of Call and Write.
type When struct {
	Call     fault.Op `key:"call" words:"driver call" doc:"The driver call that sets it off."`
	Write    string   `key:"write" doc:"The resource, written as in RBAC, to which a write of the subject sets it off."`
	Verb     string   `key:"verb" words:"write verb" doc:"Only writes with this verb."`
	Match    string   `key:"match" doc:"Only writes for which this CEL expression over object is true."`
	Machine  string   `key:"machine" doc:"Only calls or writes that concern this machine."`
	Nth      int      `key:"nth,positive" doc:"Which of the matching calls or writes sets it off (1)."`
	At       string   `key:"at" words:"moment" doc:"Before it takes effect (the default), or after, while the caller has no reply yet."`
	Optional bool     `key:"optional" doc:"It is no error if this never fires."`
	Do       []Step   `key:"do,required" doc:"The steps that run while the call is held."`
}

// Occurrence is Nth, with its default.
func (w When) Occurrence() int { return max(w.Nth, 1) }

// Walk visits each step in the order written, a trigger's steps after their `when`.
func Walk(steps []Step, visit func(*Step)) {
	for i := range steps {
		visit(&steps[i])
		if steps[i].When != nil {
			Walk(steps[i].When.Do, visit)
		}
	}
}
