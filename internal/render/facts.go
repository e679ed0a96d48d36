package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/internal/mcmkeys"
	"github.com/machinesim/machinesim/internal/phrase"
	"github.com/machinesim/machinesim/reports"
)

// facts are an object's state in words. A timeline tells only those that changed.
type facts []fact

type fact struct {
	// topic is the same in each state of the object.
	topic string
	text  string
	// lifted is what to say when the fact stops holding.
	lifted string
}

func (f *facts) add(topic, text string) { f.addIf(text != "", topic, text, "") }

func (f *facts) addIf(holds bool, topic, text, lifted string) {
	if holds {
		*f = append(*f, fact{topic, text, lifted})
	}
}

func (f facts) about(topic string) string {
	if i := slices.IndexFunc(f, func(each fact) bool { return each.topic == topic }); i >= 0 {
		return f[i].text
	}
	return ""
}

func (f facts) changedFrom(before facts) string {
	if f.about("gone") != "" {
		return "gone"
	}
	var changes []string
	for _, now := range f {
		if before.about(now.topic) != now.text {
			changes = append(changes, now.text)
		}
	}
	for _, then := range before {
		if then.lifted != "" && f.about(then.topic) == "" {
			changes = append(changes, then.lifted)
		}
	}
	if before == nil && len(changes) == 0 {
		return "created"
	}
	return strings.Join(changes, ", ")
}

// stateOf returns the name and the facts of an entry that holds an object's state.
func stateOf(e reports.Entry) (name string, f facts, ok bool) {
	var gone bool
	switch {
	case e.Machine != nil:
		name, f, gone = e.Machine.Name, machineFacts(e.Machine), e.Machine.Gone
	case e.Pool != nil:
		name, f, gone = e.Pool.Name, poolFacts(e.Pool), e.Pool.Gone
	case e.Set != nil:
		name, f, gone = "set "+e.Set.Name, setFacts(e.Set), e.Set.Gone
	case e.Class != nil:
		name, f, gone = "class "+e.Class.Name, classFacts(e.Class), e.Class.Gone
	case e.Node != nil:
		name, f, gone = e.Node.Name, nodeFacts(e.Node), e.Node.Gone
	case e.Pod != nil:
		name, f, gone = phrase.Qualified(e.Pod.Namespace, e.Pod.Name), podFacts(e.Pod), e.Pod.Gone
	case e.Budget != nil:
		name, f, gone = phrase.Qualified(e.Budget.Namespace, e.Budget.Name), budgetFacts(e.Budget), e.Budget.Gone
	default:
		return "", nil, false
	}
	f.addIf(gone, "gone", "gone", "")
	return name, f, true
}

func machineFacts(m *reports.MachineState) facts {
	var f facts
	f.addIf(m.Deleting, "deleting", "deletion requested", "")
	f.addRequests(m.Labels, m.Annotations)
	operation := phrase.Join("/", m.Operation, m.State)
	if m.ErrorCode != "" {
		operation += " (" + m.ErrorCode + ")"
	}
	f.add("status", phrase.Join(": ", phrase.Join(", ", m.Phase, operation), m.Description))
	return f
}

// addRequests adds the labels and annotations by which an operator changes how a machine is deleted.
func (f *facts) addRequests(labels, annotations map[string]string) {
	value, forced := labels[mcmkeys.ForceLabel]
	f.addIf(forced, "force", "labelled force-deletion="+value, "force-deletion lifted")
	value, overridden := annotations[mcmkeys.IgnoreBudgetsAnnotation]
	f.addIf(overridden, "override", "ignoring budgets "+value, "budgets honoured again")
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if purpose, ok := strings.CutPrefix(key, mcmkeys.SuspensionPrefix); ok {
			purpose = strings.TrimPrefix(purpose, "/")
			f.addIf(true, key, fmt.Sprintf("suspended by %q for %q", annotations[key], purpose),
				fmt.Sprintf("suspension for %q lifted", purpose))
		}
	}
}

func poolFacts(p *reports.PoolState) facts {
	var f facts
	f.addIf(p.Deleting, "deleting", "deletion requested", "")
	f.addRequests(p.Labels, p.Annotations)
	f.addIf(p.Class != "", "class", "class "+p.Class, "")
	f.add("counts", fmt.Sprintf("%d of %d ready, %d updated", p.Ready, p.Replicas, p.Updated))
	f.addIf(p.FailedMachines > 0, "failed", fmt.Sprintf("%d failed", p.FailedMachines), "none failed")
	return f
}

func setFacts(s *reports.PoolState) facts {
	var f facts
	f.addIf(s.Deleting, "deleting", "deletion requested", "")
	f.add("size", "wants "+phrase.Counted(s.Replicas, "machine"))
	return f
}

func classFacts(c *reports.ClassState) facts {
	var f facts
	f.addIf(c.Deleting, "deleting", "deletion requested", "")
	f.addIf(c.Zone != "", "zone", "in "+c.Zone, "")
	return f
}

func nodeFacts(n *reports.NodeState) facts {
	var f facts
	if n.Ready == "True" {
		f.add("ready", "Ready")
	} else {
		f.add("ready", "not Ready ("+cmp.Or(n.Ready, "no condition")+")")
	}
	f.addIf(n.ReadOnly, "readOnly", "read-only", "writable again")
	f.addIf(n.Cordoned, "cordoned", "cordoned", "uncordoned")
	f.addIf(n.Deleting, "deleting", "deletion requested", "")
	return f
}

func podFacts(p *reports.PodState) facts {
	status := cmp.Or(p.Phase, "Pending")
	switch {
	case p.Terminating:
		status = "terminating"
	case p.Ready:
		status = "ready"
	case p.Phase == "Running":
		status = "not ready"
	}
	var f facts
	f.add("status", status+" on "+cmp.Or(p.Node, "no node"))
	return f
}

func budgetFacts(b *reports.BudgetState) facts {
	var f facts
	f.add("status", fmt.Sprintf("allows %s (%d healthy, %d needed)",
		phrase.Counted(b.DisruptionsAllowed, "disruption"), b.CurrentHealthy, b.DesiredHealthy))
	return f
}
