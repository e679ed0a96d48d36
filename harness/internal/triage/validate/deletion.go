package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

func (l *links) checkDeletion(m *snapshot.Machine) finding {
	age := l.Age(m.Deleted)
	since := ""
	if age > 0 {
		since = " after " + duration.HumanDuration(age)
	}
	if blockers := l.blockers(m); len(blockers) > 0 {
		return found(DeletionBlocked, m.Node, "deletion is blocked%s: %s", since, strings.Join(blockers, "; "))
	}
	if m.Whole && !m.Created.IsZero() && m.Deleted.IsZero() {
		return found(DeletionBlocked, m.Node, "its status says that it is being deleted, but it has no deletionTimestamp, so no controller will act; delete it again")
	}
	if age > cmp.Or(m.DrainTimeout, drainTimeout)+creationTimeout {
		return found(DeletionBlocked, m.Node, "deletion is still not done%s, and nothing that was read shows why; check that the machine controller runs", since)
	}
	if doubt := l.doubt(m); doubt != "" && m.Draining() {
		return found(Unchecked, m.Node, "being deleted%s; add the output of: kubectl get pods,pdb -A -o yaml", doubt)
	}
	return found(Deleting, m.Node, "being deleted, and nothing that was read blocks it")
}

// doubt says why a budget may hold the drain up although none is seen to.
func (l *links) doubt(m *snapshot.Machine) string {
	if l.PodsUnread {
		return ", and its pods or their budgets could not be read"
	}
	budget := l.unmatchable
	if len(l.Pods) == 0 && !l.Live || slices.ContainsFunc(l.PodsOn(m.Node), func(p *snapshot.Pod) bool { return p.Labels == nil }) {
		budget = l.exhausted
	}
	if budget == nil || m.Whole && m.Node == "" {
		return ""
	}
	return fmt.Sprintf(", and budget %s allows no disruption, but the input does not show whose pods it covers", qualified(budget))
}

func qualified(budget *snapshot.Budget) string {
	return strings.TrimPrefix(budget.Namespace+"/"+budget.Name, "/")
}

func (l *links) blockers(m *snapshot.Machine) []string {
	var blockers []string
	if m.Draining() {
		for _, blockade := range l.Blockades(m.Node) {
			pods := "pod " + blockade.Pods[0].Name
			if more := len(blockade.Pods) - 1; more > 0 {
				pods += fmt.Sprintf(" and %d more", more)
			}
			blockers = append(blockers, fmt.Sprintf("budget %s allows no disruption of %s", qualified(blockade.Budget), pods))
		}
	}
	budgetNamed := len(blockers) > 0
	for _, hold := range m.Holds {
		blockers = append(blockers, fmt.Sprintf("%s %s, whose owner is %s", hold.Kind, cmp.Or(hold.Purpose, "without a purpose"), cmp.Or(l.Redact(hold.Owner), "not named")))
	}
	if suspended := snapshot.ConditionOf(m.Conditions, "InstanceDeletionSuspended"); suspended.Status == "True" && len(m.Holds) == 0 {
		blockers = append(blockers, "suspension: "+l.Redact(suspended.Message))
	}
	if m.API == snapshot.MCM && (m.Operation.Type != "Delete" || m.Operation.State != "Failed") || m.Operation.Description == "" {
		return blockers
	}
	switch result := l.classify(m); {
	case result.Category == classify.Unauthenticated:
		return append(blockers, "the cloud refuses the credentials"+l.cause(m))
	case result.Category == classify.Unauthorized:
		return append(blockers, "the credentials lack a permission, so it fails"+l.cause(m))
	case m.Operation.BlamesBudget() && budgetNamed:
		return blockers
	case m.Operation.BlamesBudget():
		return append(blockers, fmt.Sprintf("a budget refuses an eviction: %.300s", l.Redact(m.Operation.Description)))
	}
	return append(blockers, "it fails"+l.cause(m))
}
