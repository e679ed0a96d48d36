package isolation

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/machinesim/machinesim/internal/simulator/standins"
)

// fields is a part of a manifest.
type fields = map[string]any

// runClasses starts the name of every storage class that the run's claims and volumes have.
const runClasses = "machinesim-"

// podTemplates says where each kind keeps the metadata and spec of its pods.
var podTemplates = map[schema.GroupKind][]string{
	{Kind: "Pod"}:                        {},
	{Kind: "ReplicationController"}:      {"spec", "template"},
	{Group: "apps", Kind: "DaemonSet"}:   {"spec", "template"},
	{Group: "apps", Kind: "Deployment"}:  {"spec", "template"},
	{Group: "apps", Kind: "ReplicaSet"}:  {"spec", "template"},
	{Group: "apps", Kind: "StatefulSet"}: {"spec", "template"},
	{Group: "batch", Kind: "Job"}:        {"spec", "template"},
	{Group: "batch", Kind: "CronJob"}:    {"spec", "jobTemplate", "spec", "template"},
}

var (
	budgetKind  = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	claimKind   = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	nodeKind    = schema.GroupKind{Kind: "Node"}
	serviceKind = schema.GroupKind{Kind: "Service"}
	volumeKind  = schema.GroupKind{Kind: "PersistentVolume"}
)

// manifest finds the parts of an object that tie it to others. Each is nil if the object has none.
type manifest struct{ *unstructured.Unstructured }

func (m manifest) kind() schema.GroupKind { return m.GroupVersionKind().GroupKind() }

func (m manifest) pod() fields {
	if path, ok := podTemplates[m.kind()]; ok {
		return nested(m.Object, path...)
	}
	return nil
}

func (m manifest) claims() []fields {
	if m.kind() == claimKind {
		return []fields{m.Object}
	}
	if m.pod() == nil {
		return nil
	}
	claims := listed(nested(m.Object, "spec"), "volumeClaimTemplates")
	for _, volume := range listed(nested(m.pod(), "spec"), "volumes") {
		if template := nested(volume, "ephemeral", "volumeClaimTemplate"); template != nil {
			claims = append(claims, template)
		}
	}
	return claims
}

// selector returns what holds the labels that a selector of pods demands, and under which key.
func (m manifest) selector() (holder fields, key string) {
	spec := nested(m.Object, "spec")
	_, hasPods := podTemplates[m.kind()]
	if m.GetKind() == "CronJob" {
		spec = nested(spec, "jobTemplate", "spec")
	}
	switch {
	case nested(spec, "selector") == nil:
	case m.kind() == serviceKind, m.kind() == schema.GroupKind{Kind: "ReplicationController"}:
		return spec, "selector"
	// A Job's own selector is its UID.
	case m.kind() == budgetKind, hasPods && (m.kind().Group != "batch" || spec["manualSelector"] == true):
		return nested(spec, "selector"), "matchLabels"
	}
	return nil, ""
}

// Confine changes a manifest so that its pods go to simulated Nodes and its claims get simulated disks. In a shared
// cluster, its selectors also match only the run's pods, and its volumes and Nodes are of no use to others.
func Confine(object *unstructured.Unstructured, shared bool) {
	m := manifest{object}
	if spec := nested(m.pod(), "spec"); spec != nil {
		confinePod(spec, shared)
	}
	for _, claim := range m.claims() {
		mark(claim)
		if spec := nested(claim, "spec"); spec != nil && storageClassOf(claim) == nil && spec["volumeName"] == nil {
			spec["storageClassName"] = standins.StorageClassCloud
		}
		if shared {
			renameStorageClass(claim)
		}
	}
	if !shared {
		return
	}
	mark(m.Object)
	mark(m.pod())
	if holder, key := m.selector(); holder != nil {
		set(holder, "true", key, standins.LabelSimulated)
	}
	switch m.kind() {
	case volumeKind:
		renameStorageClass(m.Object)
	case nodeKind:
		confineNode(m.Object)
	}
}

func mark(object fields) {
	if object != nil {
		set(object, "true", "metadata", "labels", standins.LabelSimulated)
	}
}

func confinePod(spec fields, shared bool) {
	set(spec, "true", "nodeSelector", standins.LabelSimulated)
	toleration := fields{"key": standins.LabelSimulated, "operator": "Exists", "effect": "NoSchedule"}
	if others, _ := spec["tolerations"].([]any); !slices.ContainsFunc(others, func(t any) bool { return reflect.DeepEqual(t, toleration) }) {
		spec["tolerations"] = append(others, toleration)
	}
	if name := spec["schedulerName"]; shared && (name == nil || name == "" || name == corev1.DefaultSchedulerName) {
		spec["schedulerName"] = standins.SchedulerName
	}
}

// storageClassOf is nil for a claim or volume that names none.
func storageClassOf(object fields) any {
	if class := nested(object, "metadata", "annotations")[corev1.BetaStorageClassAnnotation]; class != nil {
		return class
	}
	return nested(object, "spec")["storageClassName"]
}

// renameStorageClass keeps a scenario's claims and volumes matching each other, and nothing else.
func renameStorageClass(object fields) {
	class, _ := storageClassOf(object).(string)
	if !strings.HasPrefix(class, runClasses) {
		class = strings.TrimSuffix(runClasses+"static."+class, ".")
	}
	delete(nested(object, "metadata", "annotations"), corev1.BetaStorageClassAnnotation)
	if spec := nested(object, "spec"); spec != nil {
		spec["storageClassName"] = class
	}
}

// confineNode makes a scenario's own Node like those of the simulated kubelets.
func confineNode(node fields) {
	for name, value := range standins.SharedNodeLabels() {
		set(node, value, "metadata", "labels", name)
	}
	if room := nested(node, "status", "allocatable")["pods"]; room != nil {
		set(node, room, "status", "capacity", "pods")
	}
	set(node, "0", "status", "allocatable", "pods")
	delete(nested(node, "status"), "addresses")
	delete(nested(node, "spec"), "podCIDR")
	delete(nested(node, "spec"), "podCIDRs")
}

func nested(object fields, path ...string) fields {
	for _, name := range path {
		object, _ = object[name].(fields)
	}
	return object
}

func listed(object fields, name string) (items []fields) {
	all, _ := object[name].([]any)
	for _, item := range all {
		if item, ok := item.(fields); ok {
			items = append(items, item)
		}
	}
	return items
}

// set also replaces a null on the way, which unstructured.SetNestedField refuses.
func set(object fields, value any, path ...string) {
	for _, name := range path[:len(path)-1] {
		if nested(object, name) == nil {
			object[name] = fields{}
		}
		object = nested(object, name)
	}
	object[path[len(path)-1]] = value
}
