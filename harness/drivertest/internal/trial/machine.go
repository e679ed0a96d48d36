package trial

import (
	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/machinesim/machinesim/internal/mcmkeys"
)

const (
	namespace = "default"
	className = "contract"
)

// NewMachine is a Machine as MCM first shows it to a driver.
func NewMachine(name string) *v1alpha1.Machine {
	return &v1alpha1.Machine{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: namespace, UID: types.UID("uid-of-" + name),
			CreationTimestamp: metav1.NewTime(epoch()),
			Labels:            map[string]string{"name": className},
			Annotations:       map[string]string{mcmkeys.PriorityAnnotation: "3"},
		},
		Spec: v1alpha1.MachineSpec{Class: v1alpha1.ClassSpec{Kind: "MachineClass", Name: className}},
	}
}

// OrphanStub is what MCM's orphan collector sends in place of a Machine.
func OrphanStub(machine *v1alpha1.Machine) *v1alpha1.Machine {
	return &v1alpha1.Machine{
		ObjectMeta: metav1.ObjectMeta{Name: machine.Name, Namespace: machine.Namespace},
		Spec:       v1alpha1.MachineSpec{ProviderID: machine.Spec.ProviderID},
	}
}

// Adopt stores what MCM would of an answer: the VM's identity after a success, and otherwise the last known state.
func Adopt(machine *v1alpha1.Machine, answer Answer) {
	if !answer.OK() {
		machine.Status.LastKnownState = answer.LastKnownState
		return
	}
	machine.Spec.ProviderID = answer.ProviderID
	machine.Labels[v1alpha1.NodeLabelKey] = answer.NodeName
}

// NodeName is the one that the Machine has adopted.
func NodeName(machine *v1alpha1.Machine) string { return machine.Labels[v1alpha1.NodeLabelKey] }
