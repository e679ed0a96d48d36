package snapshot

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/machinesim/machinesim/harness/internal/triage/snapshot/shape"
)

// budgetKey files a budget under one label that it demands, so that a pod is not compared with every budget.
type budgetKey struct{ namespace, label, value string }

func (s *Snapshot) indexBudgets() {
	demands := map[*Budget][][]budgetKey{}
	shared := map[budgetKey]int{}
	for _, budget := range s.Budgets {
		if !budget.Exhausted || budget.Selector == nil {
			continue
		}
		requirements, _ := budget.Selector.Requirements()
		for _, requirement := range requirements {
			if op := requirement.Operator(); op != selection.Equals && op != selection.In {
				continue
			}
			var keys []budgetKey
			for value := range requirement.Values() {
				key := budgetKey{namespaceOf(budget.Namespace), requirement.Key(), value}
				keys = append(keys, key)
				shared[key]++
			}
			demands[budget] = append(demands[budget], keys)
		}
		if demands[budget] == nil {
			demands[budget] = [][]budgetKey{{{namespace: namespaceOf(budget.Namespace)}}}
		}
	}
	s.budgetIndex, s.blockades = map[budgetKey][]*Budget{}, map[string][]Blockade{}
	for _, budget := range s.Budgets {
		if demands[budget] == nil {
			continue
		}
		for _, key := range slices.MinFunc(demands[budget], func(a, b []budgetKey) int { return shared[a[0]] - shared[b[0]] }) {
			s.budgetIndex[key] = append(s.budgetIndex[key], budget)
		}
	}
}

func namespaceOf(stated string) string { return cmp.Or(stated, "default") }

// Blockade is a budget that allows no disruption, and the pods that it keeps on a Node.
type Blockade struct {
	Budget *Budget
	Pods   []*Pod
}

// Blockades lists what keeps a Node from being drained, by the budget's namespace and name.
func (s *Snapshot) Blockades(node string) []Blockade {
	if known, ok := s.blockades[node]; ok {
		return known
	}
	held := map[*Budget][]*Pod{}
	for _, pod := range s.PodsOn(node) {
		if !pod.Drained() || pod.Terminating {
			continue
		}
		candidates := slices.Clone(s.budgetIndex[budgetKey{namespace: namespaceOf(pod.Namespace)}])
		for label, value := range pod.Labels {
			candidates = append(candidates, s.budgetIndex[budgetKey{namespaceOf(pod.Namespace), label, value}]...)
		}
		for _, budget := range candidates {
			if budget.Selector.Matches(labels.Set(pod.Labels)) {
				held[budget] = append(held[budget], pod)
			}
		}
	}
	var blockades []Blockade
	for budget, pods := range held {
		blockades = append(blockades, Blockade{budget, pods})
	}
	slices.SortFunc(blockades, func(a, b Blockade) int {
		return cmp.Or(cmp.Compare(a.Budget.Namespace, b.Budget.Namespace), cmp.Compare(a.Budget.Name, b.Budget.Name), a.Budget.Origin.Line-b.Budget.Origin.Line)
	})
	s.blockades[node] = blockades
	return blockades
}

func (r *reader) addBudget(o object) {
	minAvailable := cmp.Or(o.spec.Text("minAvailable"), o.body.Text("minAvailable"))
	maxUnavailable := cmp.Or(o.spec.Text("maxUnavailable"), o.body.Text("maxUnavailable"))
	allowed := cmp.Or(o.status.Text("disruptionsAllowed"), o.status.Text("allowedDisruptions"))
	r.keepBudget(&Budget{
		Origin: o.origin, Name: o.name, Namespace: o.namespace,
		MinAvailable: minAvailable, MaxUnavailable: maxUnavailable,
		Selector: readSelector(o),
		// A manifest has no status, and these forbid every eviction whatever the pods do.
		Exhausted: allowed == "0" || allowed == "" && (strings.TrimSuffix(maxUnavailable, "%") == "0" || minAvailable == "100%"),
	})
}

func (r *reader) keepBudget(budget *Budget) {
	key := objectKey{"PodDisruptionBudget", budget.Namespace, budget.Name}
	if i, seen := r.positions[key]; !seen || !isIdentity(budget.Name) {
		r.positions[key] = len(r.Budgets)
		r.Budgets = append(r.Budgets, budget)
	} else if budget.Selector != nil || r.Budgets[i].Selector == nil {
		r.Budgets[i] = budget
	}
}

func readSelector(o object) labels.Selector {
	if described := o.body.Text("selector"); described != "" {
		selector, _ := labels.Parse(described)
		return selector
	}
	if !o.spec.Has("selector") {
		return nil
	}
	stated := metav1.LabelSelector{MatchLabels: o.spec.Pairs("selector", "matchLabels")}
	for _, expression := range o.spec.List("selector", "matchExpressions") {
		stated.MatchExpressions = append(stated.MatchExpressions, metav1.LabelSelectorRequirement{
			Key:      expression.Text("key"),
			Operator: metav1.LabelSelectorOperator(expression.Text("operator")),
			Values:   texts(expression.List("values")),
		})
	}
	// One that does not parse, as after redaction, is unknown.
	selector, _ := metav1.LabelSelectorAsSelector(&stated)
	return selector
}

func texts(values []shape.Value) []string {
	var all []string
	for _, value := range values {
		all = append(all, value.Text())
	}
	return all
}
