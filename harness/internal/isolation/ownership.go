package isolation

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/machinesim/machinesim/internal/simulator/standins"
)

// Made takes note of an object that the run has just created, as the server returned it.
func (t *Tenant) Made(resource schema.GroupVersionResource, content []byte) error {
	o, err := readObject(resource, content)
	if err == nil && o.UID != "" {
		t.remember(o)
		t.written.Insert(resource)
	}
	return err
}

// Owns says whether the run made an object, as the server returned it, or a real controller did on its behalf.
func (t *Tenant) Owns(resource schema.GroupVersionResource, content []byte) (bool, error) {
	o, err := readObject(resource, content)
	return err == nil && t.owns(o), err
}

func (t *Tenant) owns(o *object) bool {
	owned := t.mayOwn(o) && (t.uids.Has(o.UID) || t.madeForRun(o))
	if owned {
		t.remember(o)
	}
	return owned
}

func (t *Tenant) remember(o *object) {
	t.uids.Insert(o.UID)
	switch o.resource {
	case nodes:
		t.nodes.Insert(o.Name)
	case namespaces:
		t.namespaces.Insert(o.Name)
	case crds:
		t.crds.Insert(o.Name)
	}
}

// mayOwn is false for what is somebody else's whatever else is known of it.
func (t *Tenant) mayOwn(o *object) bool {
	return t.sinceLock(o) && !t.takenOver(o)
}

func (t *Tenant) sinceLock(o *object) bool {
	return t.lock != nil && o.UID != t.lock.UID && !o.CreationTimestamp.Before(&t.lock.CreationTimestamp)
}

// takenOver says whether somebody other than the run and Kubernetes has written an object, as `kubectl apply` does
// to one whose name it finds. Add-ons write to every Node and Namespace, so those of the run do not count as theirs.
func (t *Tenant) takenOver(o *object) bool {
	private := t.isPrivate(o.Namespace) || o.resource == namespaces && t.isPrivate(o.Name)
	if private && (t.uids.Has(o.UID) || writtenByRun(&o.ObjectMeta)) {
		return false
	}
	return slices.ContainsFunc(o.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		if o.resource == nodes {
			return entry.Manager == "kubelet"
		}
		return entry.Subresource != "status" && !strings.HasPrefix(entry.Manager, FieldManager) && !t.controllers.Has(entry.Manager)
	})
}

// madeForRun cannot rely on owners alone, since the watch on pods may run ahead of that on their ReplicaSets.
func (t *Tenant) madeForRun(o *object) bool {
	marked := o.Labels[standins.LabelSimulated] != "" || o.resource == pods && o.Spec.NodeSelector[standins.LabelSimulated] != ""
	return marked && o.Namespace != "" && t.isRunNamespace(o.Namespace) ||
		o.resource == attachments && t.nodes.Has(o.Spec.NodeName) ||
		len(o.OwnerReferences) > 0 && !slices.ContainsFunc(o.OwnerReferences, func(owner metav1.OwnerReference) bool { return !t.uids.Has(owner.UID) })
}

func writtenByRun(meta *metav1.ObjectMeta) bool {
	return slices.ContainsFunc(meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(entry.Manager, FieldManager)
	})
}

// isForeign needs no memory of the run, but knows only what the run wrote itself.
func (t *Tenant) isForeign(o *object) bool {
	return !t.mayOwn(o) || !t.uids.Has(o.UID) && !writtenByRun(&o.ObjectMeta)
}

// partition tells apart what is there only because of the run, and the rest. It needs no memory of the run.
func (t *Tenant) partition(all []*object) (own, foreign []*object) {
	for _, o := range all {
		if !t.isForeign(o) {
			t.remember(o)
			if o.resource == leases && o.Namespace == corev1.NamespaceNodeLease {
				t.nodes.Insert(o.Name)
			}
		}
	}
	// A Node that is not the run's keeps what is tied to it, whatever its name.
	for _, o := range all {
		if o.resource == nodes && t.isForeign(o) {
			t.nodes.Delete(o.Name)
		}
	}
	for known := -1; known != len(t.uids); {
		known, own, foreign = len(t.uids), nil, nil
		for _, o := range all {
			if t.owns(o) || t.mayOwn(o) && (t.uids.Has(o.InvolvedObject.UID) || t.nodes.Has(daemonNode(o))) {
				t.remember(o)
				own = append(own, o)
			} else {
				foreign = append(foreign, o)
			}
		}
	}
	return own, foreign
}

// daemonNode is the Node for which a DaemonSet made a pod. Kubernetes keeps such a pod after its Node is gone, until
// the DaemonSet next changes.
func daemonNode(pod *object) string {
	owner, affinity := metav1.GetControllerOfNoCopy(pod), pod.Spec.Affinity
	if pod.resource != pods || owner == nil || owner.Kind != "DaemonSet" ||
		affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return ""
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}
