package isolation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	sweepTimeout = 2 * time.Minute
	// Kubernetes cannot finish deleting a Namespace while any aggregated server is down, but does so later.
	namespacePatience = 30 * time.Second
)

// Sweep removes what one scenario made, and what real controllers made because of it. The run's CRDs and twin
// Namespaces stay for the next.
func (t *Tenant) Sweep(ctx context.Context) error {
	// Those that the scenario made are known by now, and the run's own are not.
	containers, err := t.list(ctx, namespaces, crds)
	if err != nil {
		return err
	}
	containers = slices.DeleteFunc(containers, func(o *object) bool { return !t.owns(o) })
	if err := t.removeContents(ctx, t.written.UnsortedList()); err != nil {
		return err
	}
	_, err = t.removeContainers(ctx, containers)
	return err
}

// SweepEverything needs no memory of the run. It says what it had to leave, and why.
func (t *Tenant) SweepEverything(ctx context.Context) (left []string, err error) {
	served, err := t.served()
	if err != nil {
		return nil, err
	}
	if err := t.removeContents(ctx, served); err != nil {
		return nil, err
	}
	all, err := t.list(ctx, served...)
	if err != nil {
		return nil, err
	}
	own, foreign := t.partition(all)
	for _, o := range foreign {
		if t.sinceLock(o) && writtenByRun(&o.ObjectMeta) {
			left = append(left, fmt.Sprintf("%s, which somebody else has written to", o))
		}
	}
	held, err := t.removeContainers(ctx, slices.DeleteFunc(own, func(o *object) bool { return !isContainer(o) }))
	return append(left, held...), err
}

// isContainer says whether deleting an object deletes others, whoever made them.
func isContainer(o *object) bool { return o.resource == namespaces || o.resource == crds }

// removeContents goes on until it finds nothing, since controllers replace what it removes until they learn better.
func (t *Tenant) removeContents(ctx context.Context, others []schema.GroupVersionResource) error {
	resources := append(t.ControlledResources(), leases, events, appsv1.SchemeGroupVersion.WithResource("controllerrevisions"))
	for _, resource := range others {
		if !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	var left []*object
	err := wait.PollUntilContextTimeout(ctx, pollInterval, sweepTimeout, true, func(ctx context.Context) (bool, error) {
		all, err := t.list(ctx, resources...)
		if err != nil {
			return false, err
		}
		left, _ = t.partition(all)
		left = slices.DeleteFunc(left, isContainer)
		var failures error
		for _, o := range left {
			failures = errors.Join(failures, t.remove(ctx, o))
		}
		return len(left) == 0, failures
	})
	if wait.Interrupted(err) && len(left) > 0 {
		return fmt.Errorf("%d of the run's objects are still in the cluster, such as %s", len(left), left[0])
	}
	return err
}

func (t *Tenant) removeContainers(ctx context.Context, containers []*object) (held []string, err error) {
	if len(containers) == 0 {
		return nil, nil
	}
	foreign, err := t.listForeign(ctx)
	if err != nil {
		return nil, err
	}
	var going []*object
	for _, container := range containers {
		if content := t.heldBy(container, foreign); content != nil {
			held = append(held, fmt.Sprintf("%s, which holds %s", container, content))
		} else if err := t.remove(ctx, container); err != nil {
			return held, err
		} else {
			going = append(going, container)
		}
	}
	began := time.Now()
	for _, container := range going {
		err := wait.PollUntilContextTimeout(ctx, pollInterval, sweepTimeout, true, func(ctx context.Context) (bool, error) {
			still, err := t.get(ctx, container.resource, "", container.Name)
			return still == nil || still.UID != container.UID || container.resource == namespaces && time.Since(began) > namespacePatience, err
		})
		if err != nil {
			return held, fmt.Errorf("waiting for %s to go: %w", container, err)
		}
	}
	return held, nil
}

func (t *Tenant) listForeign(ctx context.Context) ([]*object, error) {
	all, err := t.listEverything(ctx)
	// A sweep's idea of the run's objects is wider than what the subject may see.
	apart := *t
	apart.uids, apart.nodes, apart.namespaces, apart.crds = t.uids.Clone(), t.nodes.Clone(), t.namespaces.Clone(), t.crds.Clone()
	_, foreign := apart.partition(all)
	return foreign, err
}

// heldBy returns one of the foreign objects that would go with a Namespace or CRD, or nil.
func (t *Tenant) heldBy(container *object, foreign []*object) *object {
	for _, o := range foreign {
		furnished := o.resource.Resource == "serviceaccounts" && o.Name == defaultAccount || o.resource.Resource == "configmaps" && o.Name == rootCertificate
		switch {
		case container.resource == crds && o.resource.GroupResource().String() == container.Name:
			return o
		case container.resource != namespaces || o.Namespace != container.Name || o.resource == events:
		case !furnished || t.takenOver(o):
			return o
		}
	}
	return nil
}

func (t *Tenant) remove(ctx context.Context, o *object) error {
	objects := t.metadata.Resource(o.resource).Namespace(o.Namespace)
	err := objects.Delete(ctx, o.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), PropagationPolicy: new(metav1.DeletePropagationBackground),
		Preconditions: metav1.NewUIDPreconditions(string(o.UID)),
	})
	// A CRD's finalizer is the server's own, and removes its objects from storage.
	if err == nil && len(o.Finalizers) > 0 && o.resource != crds {
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"finalizers":null}}`, o.UID)
		_, err = objects.Patch(ctx, o.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	if err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsInvalid(err) {
		return nil
	}
	return fmt.Errorf("removing %s: %w", o, err)
}
