package isolation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

var (
	attachments = storagev1.SchemeGroupVersion.WithResource("volumeattachments")
	claims      = corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")
	crds        = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
	events      = corev1.SchemeGroupVersion.WithResource("events")
	leases      = coordinationv1.SchemeGroupVersion.WithResource("leases")
	namespaces  = corev1.SchemeGroupVersion.WithResource("namespaces")
	nodes       = corev1.SchemeGroupVersion.WithResource("nodes")
	pods        = corev1.SchemeGroupVersion.WithResource("pods")
	volumes     = corev1.SchemeGroupVersion.WithResource("persistentvolumes")
)

func resourcesOf(group schema.GroupVersion, names ...string) (resources []schema.GroupVersionResource) {
	for _, name := range names {
		resources = append(resources, group.WithResource(name))
	}
	return resources
}

func (t *Tenant) machinesAndOwners() []schema.GroupVersionResource {
	return []schema.GroupVersionResource{t.machineAPI.Pools, t.machineAPI.Sets, t.machineAPI.Machines}
}

// ControlledResources are those that real controllers write on a scenario's behalf, owners first.
func (t *Tenant) ControlledResources() []schema.GroupVersionResource {
	return slices.Concat(t.machinesAndOwners(),
		resourcesOf(appsv1.SchemeGroupVersion, "deployments", "replicasets", "statefulsets", "daemonsets"),
		resourcesOf(policyv1.SchemeGroupVersion, "poddisruptionbudgets"),
		[]schema.GroupVersionResource{nodes, pods, claims, volumes, attachments})
}

// object is as much of an API object as tells whose it is, and what it is tied to.
type object struct {
	resource          schema.GroupVersionResource
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeName     string
		NodeSelector map[string]string
		Affinity     *corev1.Affinity
		ClaimRef     corev1.ObjectReference
		CSI          *corev1.CSIPersistentVolumeSource
	}
	InvolvedObject corev1.ObjectReference
}

func readObject(resource schema.GroupVersionResource, content []byte) (*object, error) {
	o := &object{resource: resource}
	// A spec of another shape leaves the fields empty.
	if err := json.Unmarshal(content, o); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil, err
	}
	return o, nil
}

func (o *object) String() string { return o.resource.Resource + " " + path.Join(o.Namespace, o.Name) }

// get returns only the metadata, or nil if there is no such object.
func (t *Tenant) get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*object, error) {
	found, err := t.metadata.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", resource.Resource, name, err)
	}
	return &object{resource: resource, ObjectMeta: found.ObjectMeta}, nil
}

// list covers every namespace. It reads no more than metadata where that is enough, and so no Secret's content.
func (t *Tenant) list(ctx context.Context, resources ...schema.GroupVersionResource) (all []*object, err error) {
	for _, resource := range resources {
		location, accept := path.Join("/apis", resource.Group), "application/json"
		if resource.Group == "" {
			location = "/api"
		}
		if !slices.Contains([]schema.GroupVersionResource{pods, attachments, events, volumes}, resource) {
			accept += ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
		}
		content, err := t.typed.Discovery().RESTClient().Get().AbsPath(location, resource.Version, resource.Resource).SetHeader("Accept", accept).DoRaw(ctx)
		if apierrors.IsNotFound(err) {
			continue
		}
		var listed struct{ Items []json.RawMessage }
		if err := cmp.Or(err, json.Unmarshal(content, &listed)); err != nil {
			return nil, fmt.Errorf("listing %s: %w", resource.Resource, err)
		}
		for _, item := range listed.Items {
			o, err := readObject(resource, item)
			if err != nil {
				return nil, err
			}
			all = append(all, o)
		}
	}
	return all, nil
}

// served lists every resource whose objects can be deleted.
func (t *Tenant) served() ([]schema.GroupVersionResource, error) {
	lists, err := t.typed.Discovery().ServerPreferredResources()
	// What an aggregated server that is down holds, nobody can delete.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	found, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists))
	var resources []schema.GroupVersionResource
	for resource := range found {
		// This group is a second view of the core group's Events.
		if resource.Group != "events.k8s.io" {
			resources = append(resources, resource)
		}
	}
	slices.SortFunc(resources, func(a, b schema.GroupVersionResource) int { return cmp.Compare(a.String(), b.String()) })
	return resources, err
}

func (t *Tenant) listEverything(ctx context.Context) ([]*object, error) {
	resources, err := t.served()
	if err != nil {
		return nil, err
	}
	return t.list(ctx, resources...)
}
