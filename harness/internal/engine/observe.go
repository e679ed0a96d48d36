package engine

import (
	"reflect"

	machinev1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/machinesim/machinesim/harness/internal/gateway"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
)

// Requested implements gateway.Observer.
func (w *world) Requested(r *gateway.Request, answer gateway.Answer) {
	noteworthy := r.IsWrite() || (r.Actor == reports.ActorSubject && (r.Verb == "get" || r.Verb == "list"))
	if !noteworthy || r.Resource.Resource == eventResource.Resource {
		return
	}
	w.recorder.add(reports.Entry{Actor: r.Actor, Request: &reports.APIRequest{
		Verb: r.Verb, Resource: r.RBACResource(), Namespace: r.Namespace, Name: r.Name, Machine: w.MachineOf(r.Key()),
		Status: answer.Status, Message: answer.Message, Fault: string(answer.Fault),
	}})
}

// MachineOf implements gateway.Observer.
func (w *world) MachineOf(key gateway.Key) string {
	switch key.Resource {
	case machineResource:
		return key.Name
	case nodeResource:
		return w.roster.machineOn(key.Name)
	case podResource:
		// The last recorded state outlives the pod, so that a late request still finds its machine.
		if pod := w.states[key].Pod; pod != nil && pod.Node != "" {
			return w.roster.machineOn(pod.Node)
		}
	}
	return ""
}

// Changed implements gateway.Observer.
func (w *world) Changed(actor reports.Actor, before, after *gateway.Object) {
	latest, gone := after, after == nil
	if gone {
		latest = before
	}
	if actor == reports.ActorScenario && !gone {
		w.guard.grow(before, after)
	}
	switch object := latest.Typed.(type) {
	case nil:
		return
	case *machinev1.Machine:
		w.roster.sawMachine(object.Name, w.poolOf(object), w.classes[object.Spec.Class.Name].zone, object.Spec.ProviderID)
	case *corev1.Secret:
		if w.Secret != nil && !gone {
			w.Secret(latest.JSON)
		}
	case *corev1.Node:
		w.roster.sawNode(object.Name, !gone)
		if before == nil && actor == reports.ActorScenario {
			w.ownNodes = append(w.ownNodes, latest.Key)
		}
	}
	if state, ok := w.stateOf(latest.Typed, gone); ok && !reflect.DeepEqual(state, w.states[latest.Key]) {
		w.states[latest.Key] = state
		state.Actor = actor
		w.recorder.add(state)
	}
	if latest.Resource.Group != machinev1.GroupName {
		w.standIns.ObjectChanged(typedOf(before), typedOf(after))
	}
}

func typedOf(object *gateway.Object) runtime.Object {
	if object == nil {
		return nil
	}
	return object.Typed
}

// poolOf follows a Machine's owners to its MachineDeployment.
func (w *world) poolOf(machine *machinev1.Machine) string {
	if known := w.roster.identify(machine.Name).Pool; known != "" {
		return known
	}
	owner := metav1.GetControllerOfNoCopy(machine)
	if owner != nil && owner.Kind == "MachineSet" {
		set := w.gateway.Mirror.Get(gateway.Key{Resource: setResource, Namespace: machine.Namespace, Name: owner.Name})
		if set == nil {
			return ""
		}
		owner = metav1.GetControllerOfNoCopy(&set.Meta)
	}
	if owner == nil || owner.Kind != "MachineDeployment" {
		return ""
	}
	return owner.Name
}

func (w *world) faultChanged(f *fault.Fault, change fault.Change, site fault.Site) {
	w.recorder.add(reports.Entry{Actor: reports.ActorScenario, Fault: &reports.FaultChange{
		Kind: string(f.Kind), Change: string(change), Machine: site.Machine,
	}})
}

// cloudChanged is called on whichever goroutine changed the cloud.
func (w *world) cloudChanged(event cloud.Event) {
	actor := reports.ActorCluster
	if event.ByDriver {
		actor = reports.ActorSubject
	}
	change := &reports.CloudChange{
		Action: string(event.Action), Resource: string(event.Resource), ID: event.ID, Machine: event.Machine,
		ProviderID: event.ProviderID, NodeName: event.NodeName, Zone: event.Zone, State: string(event.State),
	}
	if change.Resource == "vm" && change.Action == "created" {
		w.roster.sawVM(change.Machine, change.ProviderID, change.NodeName)
	}
	w.recorder.add(reports.Entry{Actor: actor, Cloud: change})
	w.timeline.Post(func() { w.standIns.CloudChanged(event) })
}
