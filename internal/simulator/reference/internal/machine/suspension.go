package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/machinesim/machinesim/internal/mcmkeys"
)

const (
	suspensionKey                               = mcmkeys.SuspensionPrefix
	suspendedCondition corev1.NodeConditionType = "InstanceDeletionSuspended"
	suspensionOpening                           = "Instance Deletion suspended by "
	maxMessageBytes                             = 256
)

// Suspension is one request to keep a machine's VM. Either field may be empty.
type Suspension struct{ Purpose, Owner string }

// Suspensions lists those on a machine, by purpose and then by owner. One that is badly written counts too,
// since deleting a VM cannot be undone.
func Suspensions(m *Machine) []Suspension {
	var all []Suspension
	for key, owner := range m.Annotations {
		if prefix, purpose, _ := strings.Cut(key, "/"); prefix == suspensionKey {
			all = append(all, Suspension{Purpose: purpose, Owner: strings.TrimSpace(owner)})
		}
	}
	slices.SortFunc(all, func(a, b Suspension) int {
		return cmp.Or(strings.Compare(a.Purpose, b.Purpose), strings.Compare(a.Owner, b.Owner))
	})
	return all
}

// suspensionMessage names as many as fit, and counts the rest.
func suspensionMessage(all []Suspension) string {
	entries := make([]string, len(all))
	for i, s := range all {
		entries[i] = cmp.Or(s.Owner, "an unnamed owner") + " for " + cmp.Or(s.Purpose, "an unnamed purpose")
	}
	for shown := min(len(entries), maxMessageBytes); shown > 0; shown-- {
		message := suspensionOpening + strings.Join(entries[:shown], ", ")
		if rest := len(entries) - shown; rest > 0 {
			message += fmt.Sprintf(", and %d other owner(s)", rest)
		}
		if message += "."; len(message) <= maxMessageBytes {
			return message
		}
	}
	return fmt.Sprintf("%s%d owner(s).", suspensionOpening, len(entries))
}

// withSuspension returns the machine's conditions, never nil, with the suspension's set or cleared.
func withSuspension(m *Machine, all []Suspension, now metav1.Time) []corev1.NodeCondition {
	conditions := make([]corev1.NodeCondition, 0, len(m.Status.Conditions)+1)
	for _, condition := range m.Status.Conditions {
		if condition.Type == suspendedCondition {
			now = condition.LastTransitionTime
		} else {
			conditions = append(conditions, condition)
		}
	}
	if len(all) == 0 {
		return conditions
	}
	return append(conditions, corev1.NodeCondition{
		Type: suspendedCondition, Status: corev1.ConditionTrue, Reason: "SuspensionRequested",
		Message: suspensionMessage(all), LastTransitionTime: now,
	})
}

func showsSuspension(m *Machine) bool {
	return slices.ContainsFunc(m.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == suspendedCondition })
}
