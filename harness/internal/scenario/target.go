package scenario

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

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

func targetKeys() []string {
	return []string{"machine", "pool", "node", "workload", "budget", "object"}
}

// KindAndName splits Object. Only an expectation may leave out the name.
func (t Target) KindAndName() (kind, name string) {
	kind, name, _ = strings.Cut(t.Object, "/")
	return kind, name
}

// kindOf is the target's kind in the API. It is empty for a workload, whose kind is in its declaration.
func (l *Language) kindOf(t Target) string {
	switch {
	case t.Machine != "":
		return l.vocabulary.MachineKind
	case t.Pool != "":
		return l.vocabulary.PoolKind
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

func (t Target) String() string {
	for _, field := range fieldsOf(reflect.ValueOf(t)) {
		if !field.value.IsZero() {
			return named(field.key, field.value.String())
		}
	}
	return ""
}

// Target is what the step acts on. It is false for a verb that takes none.
func (s *Step) Target() (Target, bool) {
	if verb, ok := s.verb().(interface{ target() Target }); ok {
		return verb.target(), true
	}
	return Target{}, false
}

// A verb gets target and refine by embedding a Target.
func (t Target) target() Target { return t }

func (Target) refine(_ schemaBuilder, schema *jsonschema.Schema) *jsonschema.Schema {
	return withOneOf(schema, targetKeys()...)
}

// target checks the target of the argument at an address.
func (c *checker) target(argument any, verb string, target *Target) {
	c.oneOf(argument, verb, targetKeys()...)
	c.referToMachine(&target.Machine)
	c.referToMachine(&target.Node, strayName)
	c.refer(&target.Pool, poolName)
	c.refer(&target.Workload, workloadName)
	c.refer(&target.Budget, budgetName)
	if target.Object != "" {
		c.referToObject(&target.Object, true)
	} else if target.Namespace != "" {
		c.refuse(&target.Namespace, "namespace goes only with object")
	}
}

// PoolMember splits a machine's name of the form POOL/N.
func PoolMember(machine string) (pool string, index int, ok bool) {
	pool, number, _ := strings.Cut(machine, "/")
	index, err := strconv.Atoi(number)
	return pool, index, err == nil && index >= 0 && strconv.Itoa(index) == number
}
