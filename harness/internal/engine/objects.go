package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	machinev1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/machinesim/machinesim/harness/internal/gateway"
	"github.com/machinesim/machinesim/harness/internal/isolation"
	"github.com/machinesim/machinesim/harness/internal/scenario"
)

var (
	machineResource = machinev1.Resource("machines")
	setResource     = machinev1.Resource("machinesets")
	poolResource    = machinev1.Resource("machinedeployments")
	classResource   = machinev1.Resource("machineclasses")
	nodeResource    = corev1.Resource("nodes")
	podResource     = corev1.Resource("pods")
	secretResource  = corev1.Resource("secrets")
	eventResource   = corev1.Resource("events")
	budgetResource  = policyv1.Resource("poddisruptionbudgets")
)

// fields is JSON on its way to the server.
type fields = map[string]any

func inDefault(resource schema.GroupResource, name string) gateway.Key {
	return gateway.Key{Resource: resource, Namespace: scenario.DefaultNamespace, Name: name}
}

// lookUp gives the typed object of that name, or nil.
func lookUp[T any](w *world, key gateway.Key) *T {
	found, _ := any(typedOf(w.gateway.Mirror.Get(key))).(*T)
	return found
}

// keysOf resolves what a step names. Only a workload can be several objects.
func (w *world) keysOf(target scenario.Target) ([]gateway.Key, error) {
	var key gateway.Key
	var err error
	switch {
	case target.Workload != "":
		if keys := w.workloads[target.Workload]; len(keys) > 0 {
			return keys, nil
		}
		err = fmt.Errorf("there is no workload %s yet", target.Workload)
	case target.Machine != "":
		key = inDefault(machineResource, "")
		key.Name, err = w.roster.machine(target.Machine)
	case target.Node != "":
		key.Resource = nodeResource
		key.Name, err = w.roster.node(target.Node)
	case target.Pool != "":
		key = inDefault(poolResource, target.Pool)
	case target.Budget != "":
		key = inDefault(budgetResource, target.Budget)
	default:
		kind, name := target.KindAndName()
		key, err = w.keyOfKind(kind, target.Namespace, name)
	}
	return []gateway.Key{key}, err
}

// keyOfKind asks the server which resource holds a kind.
func (w *world) keyOfKind(kind, namespace, name string) (gateway.Key, error) {
	found, err := w.kinds.KindFor(schema.GroupVersionResource{Resource: strings.ToLower(kind)})
	if err != nil {
		return gateway.Key{}, fmt.Errorf("the API server has no kind %s: %w", kind, err)
	}
	mapping, err := w.kinds.RESTMapping(found.GroupKind(), found.Version)
	if err != nil {
		return gateway.Key{}, err
	}
	return keyIn(mapping, namespace, name), nil
}

func keyIn(mapping *meta.RESTMapping, namespace, name string) gateway.Key {
	key := gateway.Key{Resource: mapping.Resource.GroupResource(), Name: name}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		key.Namespace = cmp.Or(namespace, scenario.DefaultNamespace)
	}
	return key
}

func (w *world) clientFor(key gateway.Key) (dynamic.ResourceInterface, error) {
	resource := key.Resource.WithVersion("")
	var err error
	if object := w.gateway.Mirror.Get(key); object != nil {
		resource.Version = object.Version
	} else {
		resource, err = w.kinds.ResourceFor(resource)
	}
	return w.client.Resource(resource).Namespace(key.Namespace), err
}

func (w *world) mergePatch(key gateway.Key, patch fields, subresource ...string) error {
	client, err := w.clientFor(key)
	if err != nil {
		return err
	}
	content, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	// A misspelled field must not be dropped in silence.
	options := metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err = client.Patch(context.Background(), key.Name, types.MergePatchType, content, options, subresource...)
	return err
}

func (w *world) patchMetadata(key gateway.Key, field string, value any) error {
	return w.mergePatch(key, fields{"metadata": fields{field: value}})
}

func (w *world) remove(key gateway.Key) error {
	client, err := w.clientFor(key)
	if err != nil {
		return err
	}
	return client.Delete(context.Background(), key.Name, metav1.DeleteOptions{})
}

// post creates one of the engine's own objects, which live in the default namespace unless they say otherwise.
func (w *world) post(object runtime.Object, merged fields) (gateway.Key, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return gateway.Key{}, err
	}
	delete(content, "status")
	mergeInto(content, merged)
	manifest := &unstructured.Unstructured{Object: content}
	if w.Venue.Shared() && manifest.GroupVersionKind().Group != machinev1.GroupName {
		isolation.Confine(manifest, true)
	}
	resource, _ := meta.UnsafeGuessKindToResource(manifest.GroupVersionKind())
	key := gateway.Key{Resource: resource.GroupResource(), Namespace: manifest.GetNamespace(), Name: manifest.GetName()}
	options := metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err = w.client.Resource(resource).Namespace(key.Namespace).Create(context.Background(), manifest, options)
	return key, err
}

// mergeInto does what a JSON merge patch does.
func mergeInto(target, patch fields) {
	for name, value := range patch {
		inner, patchIsMap := value.(fields)
		existing, targetIsMap := target[name].(fields)
		switch {
		case value == nil:
			delete(target, name)
		case patchIsMap && targetIsMap:
			mergeInto(existing, inner)
		default:
			target[name] = value
		}
	}
}

// apply creates a user's manifest, or merges it into the object of its name. A status in it is written too.
func (w *world) apply(manifest scenario.Manifest) error {
	object := (&unstructured.Unstructured{Object: manifest}).DeepCopy()
	kind := object.GroupVersionKind()
	mapping, err := w.kinds.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	key := keyIn(mapping, object.GetNamespace(), object.GetName())
	object.SetNamespace(key.Namespace)
	// The spec of a pod that exists cannot change.
	if w.Venue.HasControllers() && (key.Resource != podResource || w.gateway.Mirror.Get(key) == nil) {
		isolation.Confine(object, w.Venue.Shared())
	}
	// A manifest cut from a live cluster holds what only that cluster's server may set.
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	options := metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err = w.client.Resource(mapping.Resource).Namespace(key.Namespace).Create(context.Background(), object, options)
	if apierrors.IsAlreadyExists(err) {
		err = w.mergePatch(key, object.Object)
	}
	if kind.Kind == "CustomResourceDefinition" {
		w.kinds.Reset()
	}
	if status, _ := object.Object["status"].(fields); err == nil && len(status) > 0 {
		return w.mergePatch(key, fields{"status": status}, "status")
	}
	return err
}
