package isolation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	storage "k8s.io/component-helpers/storage/volume"

	"github.com/machinesim/machinesim/internal/simulator/standins"
	"github.com/machinesim/machinesim/simulator/cloud"
)

// Refusal says why a write could reach what is not the run's.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusal(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Only these resources can be written in a shared cluster. The first have no effect outside their namespace, or store
// nothing. The second have none if they pass Admit.
var (
	harmless = map[string][]string{
		"":                          {"configmaps", "events", "limitranges", "podtemplates", "resourcequotas", "secrets", "serviceaccounts"},
		"apps":                      {"controllerrevisions"},
		"authentication.k8s.io":     {"selfsubjectreviews", "tokenreviews"},
		"authorization.k8s.io":      {"localsubjectaccessreviews", "selfsubjectaccessreviews", "selfsubjectrulesreviews", "subjectaccessreviews"},
		"autoscaling":               {"horizontalpodautoscalers"},
		"coordination.k8s.io":       {"leases"},
		"events.k8s.io":             {"events"},
		"networking.k8s.io":         {"networkpolicies"},
		"rbac.authorization.k8s.io": {"rolebindings", "roles"},
	}
	inspected = map[string][]string{
		"":                     {"namespaces", "nodes", "persistentvolumeclaims", "persistentvolumes", "pods", "replicationcontrollers", "services"},
		"apiextensions.k8s.io": {"customresourcedefinitions"},
		"apps":                 {"daemonsets", "deployments", "replicasets", "statefulsets"},
		"batch":                {"cronjobs", "jobs"},
		"policy":               {"poddisruptionbudgets"},
		"scheduling.k8s.io":    {"priorityclasses"},
		"storage.k8s.io":       {"volumeattachments"},
	}
)

// Kubernetes attaches no disk for a pod's volumes of these types.
var unattached = []string{"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "hostPath", "image", "nfs", "persistentVolumeClaim", "projected", "secret"}

// MustInspect says whether a write to a resource needs Admit. It refuses a resource that cannot be written at all.
func (t *Tenant) MustInspect(resource schema.GroupResource) (bool, error) {
	if !t.shared || resource.Group == t.machineAPI.Machines.Group || slices.Contains(harmless[resource.Group], resource.Resource) || t.crds.Has(resource.String()) {
		return false, nil
	}
	if !slices.Contains(inspected[resource.Group], resource.Resource) {
		return false, refusal("%s can act on the whole cluster, or outside it", resource)
	}
	return true, nil
}

// Admit judges an object as a write would leave it.
func (t *Tenant) Admit(ctx context.Context, object *unstructured.Unstructured) error {
	m := manifest{object}
	err := t.admitPod(ctx, nested(m.pod(), "spec"))
	for _, claim := range m.claims() {
		err = cmp.Or(err, t.admitClaim(ctx, claim))
	}
	if holder, key := m.selector(); holder != nil && nested(holder, key)[standins.LabelSimulated] != "true" {
		err = cmp.Or(err, refusal("its selector lacks the label %s, and could match other people's pods", standins.LabelSimulated))
	}
	spec := nested(m.Object, "spec")
	switch m.GetKind() {
	case "Binding":
		return t.refuseForeign(ctx, nodes, text(m.Object, "target", "name"))
	case "CustomResourceDefinition":
		return t.AdmitKinds(ctx, schema.GroupKind{Group: text(spec, "group"), Kind: text(spec, "names", "kind")})
	case "Namespace":
		return t.admitNamespace(ctx, m.GetName())
	case "Node":
		return admitNode(m.Object)
	case "PersistentVolume":
		return t.admitVolume(ctx, m.Object)
	case "PriorityClass":
		if m.Object["globalDefault"] == true {
			return Refusal("it would be the default of other people's pods")
		}
	case "Service":
		if kind := text(spec, "type"); kind == "NodePort" || kind == "LoadBalancer" || spec["externalIPs"] != nil {
			return cmp.Or(err, error(Refusal("it would take a port, an address or a load balancer outside the cluster")))
		}
	case "VolumeAttachment":
		if nested(spec, "source", "inlineVolumeSpec") != nil {
			return Refusal("it would attach a real disk")
		}
		return cmp.Or(t.refuseForeign(ctx, nodes, text(spec, "nodeName")), t.refuseForeign(ctx, volumes, text(spec, "source", "persistentVolumeName")))
	}
	return err
}

func text(object fields, path ...string) string {
	value, _, _ := unstructured.NestedString(object, path...)
	return value
}

// refuseForeign refuses the name of a cluster-wide object that is there and is not the run's.
func (t *Tenant) refuseForeign(ctx context.Context, resource schema.GroupVersionResource, name string) error {
	if name == "" {
		return nil
	}
	o, err := t.get(ctx, resource, "", name)
	if o != nil && t.isForeign(o) {
		return refusal("the cluster has %s, which the run did not make", o)
	}
	return err
}

func (t *Tenant) admitPod(ctx context.Context, spec fields) error {
	if spec == nil {
		return nil
	}
	if text(spec, "nodeSelector", standins.LabelSimulated) != "true" {
		return refusal("its pods lack the node selector %s, and could run on a real Node", standins.LabelSimulated)
	}
	for _, volume := range listed(spec, "volumes") {
		for source := range maps.Keys(volume) {
			if source != "name" && !slices.Contains(unattached, source) {
				return refusal("its volume %s would attach a real disk", text(volume, "name"))
			}
		}
	}
	return t.refuseForeign(ctx, nodes, text(spec, "nodeName"))
}

func admitStorageClass(object fields) error {
	if class, _ := storageClassOf(object).(string); nested(object, "spec") != nil && !strings.HasPrefix(class, runClasses) {
		return refusal("its storage class %q is open to other people's claims and volumes", class)
	}
	return nil
}

func (t *Tenant) admitClaim(ctx context.Context, claim fields) error {
	return cmp.Or(admitStorageClass(claim), t.refuseForeign(ctx, volumes, text(claim, "spec", "volumeName")))
}

func (t *Tenant) admitVolume(ctx context.Context, volume fields) error {
	spec := nested(volume, "spec")
	if spec == nil {
		return nil
	}
	simulated := text(volume, "metadata", "annotations", storage.AnnDynamicallyProvisioned) == cloud.CSIDriver
	policy := corev1.PersistentVolumeReclaimPolicy(cmp.Or(text(spec, "persistentVolumeReclaimPolicy"), "Retain"))
	switch claimNamespace := text(spec, "claimRef", "namespace"); {
	case !slices.ContainsFunc([]string{"csi", "hostPath", "local", "nfs"}, func(source string) bool { return spec[source] != nil }):
		return Refusal("it would attach a real disk")
	case policy != corev1.PersistentVolumeReclaimRetain && (!simulated || policy != corev1.PersistentVolumeReclaimDelete):
		return refusal("its reclaim policy %s would have real storage erased", policy)
	case claimNamespace != "" && !t.isRunNamespace(claimNamespace):
		return refusal("it is reserved for a claim in the cluster's own Namespace %s", claimNamespace)
	}
	return cmp.Or(admitStorageClass(volume), t.refuseForeignVolume(ctx, "is the same disk", func(other *object) bool {
		return other.Spec.CSI != nil && other.Spec.CSI.Driver == text(spec, "csi", "driver") && other.Spec.CSI.VolumeHandle == text(spec, "csi", "volumeHandle")
	}))
}

// admitNamespace looks for a volume that would bind a claim there, whatever the claim's class.
func (t *Tenant) admitNamespace(ctx context.Context, name string) error {
	return t.refuseForeignVolume(ctx, "waits for a claim there", func(volume *object) bool {
		return volume.Spec.ClaimRef.Namespace == name && volume.Spec.ClaimRef.UID == ""
	})
}

func (t *Tenant) refuseForeignVolume(ctx context.Context, why string, matches func(*object) bool) error {
	all, err := t.list(ctx, volumes)
	if i := slices.IndexFunc(all, func(o *object) bool { return t.isForeign(o) && matches(o) }); i >= 0 {
		return refusal("the cluster's %s %s", all[i], why)
	}
	return err
}

func admitNode(node fields) error {
	for name := range standins.SharedNodeLabels() {
		if _, has := nested(node, "metadata", "labels")[name]; !has {
			return refusal("without the label %s, Kubernetes would count it with the real Nodes", name)
		}
	}
	if room := text(node, "status", "allocatable", "pods"); room != "" && room != "0" {
		return Refusal("kube-scheduler would bind other people's pods to it")
	}
	if len(listed(nested(node, "status"), "addresses")) > 0 {
		return Refusal("the cluster's network would route to its address")
	}
	return nil
}

// AdmitKinds refuses to define a kind that objects name as their owner's. They were safe only because the garbage
// collector could not look for that owner.
func (t *Tenant) AdmitKinds(ctx context.Context, kinds ...schema.GroupKind) error {
	foreign, err := t.listForeign(ctx)
	for _, o := range foreign {
		for _, owner := range o.OwnerReferences {
			if slices.Contains(kinds, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()) {
				return refusal("%s names the %s %s as its owner, and would be collected once that kind is defined", o, owner.Kind, owner.Name)
			}
		}
	}
	return err
}

// AdmitDeletion refuses to delete a Namespace or CRD that holds anything foreign.
func (t *Tenant) AdmitDeletion(ctx context.Context, resource schema.GroupVersionResource, name string) error {
	container := &object{resource: resource, ObjectMeta: metav1.ObjectMeta{Name: name}}
	if !t.shared || !isContainer(container) {
		return nil
	}
	foreign, err := t.listForeign(ctx)
	if content := t.heldBy(container, foreign); content != nil {
		return refusal("it holds %s, which the run did not make", content)
	}
	return err
}

// RefuseMachines keeps a subject away from machines that somebody cares about, in any namespace.
func (t *Tenant) RefuseMachines(ctx context.Context) error {
	all, err := t.list(ctx, t.machinesAndOwners()...)
	if i := slices.IndexFunc(all, t.isForeign); i >= 0 {
		return refusal("it already has Machines or their owners, such as %s", all[i])
	}
	return err
}
