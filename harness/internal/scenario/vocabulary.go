package scenario

import (
	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/invariant"
	"github.com/machinesim/machinesim/harness/internal/state"
	"github.com/machinesim/machinesim/internal/simulator/reference"
	"github.com/machinesim/machinesim/simulator/fault"
)

// Phases lists the phases that a Machine can be in.
func Phases() []string { return wordsOf("phase") }

// wordsOf lists the valid words of a vocabulary, by the name in a field's `words` tag. Empty text means none.
func wordsOf(vocabulary string) []string {
	switch vocabulary {
	case "feature":
		return reference.Features()
	case "invariant":
		return mapped(invariant.All(), func(i invariant.Invariant) string { return i.Name })
	case "fault":
		return mapped(fault.Catalog(), func(d fault.Description) string { return string(d.Kind) })
	case "fault to heal":
		return append(wordsOf("fault"), HealAll)
	case "driver call":
		return asText(fault.Ops()...)
	case "call":
		return append(wordsOf("driver call"), state.OpEvict, state.OpPodDelete, state.OpDetach)
	case "code":
		var names []string
		for code := codes.Canceled; code <= codes.Uninitialized; code++ {
			names = append(names, code.String())
		}
		return names
	case "error code":
		return append(wordsOf("code"), "")
	case "category":
		return []string{
			classify.Unauthenticated, classify.Unauthorized, classify.QuotaExceeded, classify.RateLimitsExceeded,
			classify.Dependencies, classify.RetryableDependencies, classify.ResourcesDepleted, classify.ConfigurationProblem,
			classify.RetryableConfigurationProblem, classify.ProblematicWebhook, "",
		}
	case "phase":
		return asText(v1alpha1.MachinePending, v1alpha1.MachineAvailable, v1alpha1.MachineRunning, v1alpha1.MachineTerminating,
			v1alpha1.MachineUnknown, v1alpha1.MachineFailed, v1alpha1.MachineCrashLoopBackOff, v1alpha1.MachineInPlaceUpdating,
			v1alpha1.MachineInPlaceUpdateSuccessful, v1alpha1.MachineInPlaceUpdateFailed, "")
	case "operation":
		return asText(v1alpha1.MachineOperationCreate, v1alpha1.MachineOperationUpdate, v1alpha1.MachineOperationInPlaceUpdate,
			v1alpha1.MachineOperationDrainNode, v1alpha1.MachineOperationHealthCheck, v1alpha1.MachineOperationDelete, "")
	case "operation state":
		return asText(v1alpha1.MachineStateProcessing, v1alpha1.MachineStateFailed, v1alpha1.MachineStateSuccessful, "")
	case "API verb":
		return append([]string{"get", "list", "watch"}, wordsOf("write verb")...)
	case "expected condition status":
		return append(wordsOf("condition status"), Absent)
	}
	return map[string][]string{
		"write verb":       {"create", "update", "patch", "delete"},
		"condition status": {"True", "False", "Unknown"},
		"workload kind":    {"Deployment", "StatefulSet", "DaemonSet", "Pod"},
		"volume":           {"cloud", "nfs"},
		"subresource":      {"status", "scale"},
		"moment":           {Before, After},
		"thing to restart": {Controller},
		"cluster":          {"control", "target"},
		"cloud resource":   {"vm", "nic", "disk"},
		"VM state":         {"stopped", "failed"},
	}[vocabulary]
}

func mapped[T, U any](things []T, convert func(T) U) []U {
	var converted []U
	for _, thing := range things {
		converted = append(converted, convert(thing))
	}
	return converted
}

func asText[T ~string](words ...T) []string {
	return mapped(words, func(word T) string { return string(word) })
}
