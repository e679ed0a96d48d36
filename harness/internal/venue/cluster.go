package venue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	machinev1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/internal/controlplane"
)

var crdResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// Cluster is a cluster with real controllers, which one run has locked for itself.
type Cluster struct {
	kubeconfig string
	// plane is set if the cluster is the run's own, and goes with all that it holds.
	plane   *controlplane.Plane
	release func() error

	client *Client
	lock   *lock
}

// enter is the same for all three kinds of cluster. If it fails, it leaves the cluster as it found it.
func enter(ctx context.Context, c *Cluster, options Options) (*Cluster, error) {
	if err := c.prepare(ctx, options); err != nil {
		if c.plane != nil {
			err = cmp.Or(c.plane.Err(), err)
		}
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) prepare(ctx context.Context, options Options) error {
	_, config, err := loadKubeconfig(c.kubeconfig)
	if err != nil {
		return err
	}
	if c.client, err = Connect(config); err != nil {
		return err
	}
	abandoned, err := findLock(ctx, c.client)
	if err != nil {
		return err
	}
	if abandoned == nil {
		if err := c.refuseMachines(ctx); err != nil {
			return err
		}
	}
	if c.lock, err = takeLock(ctx, c.client, abandoned); err != nil {
		return err
	}
	if abandoned != nil {
		_, _ = fmt.Fprintln(options.Progress, "Removing what a killed run left in the cluster")
		if err := cmp.Or(c.client.sweepEverything(ctx), c.refuseMachines(ctx)); err != nil {
			return err
		}
	}
	if err := c.installCRDs(ctx, config, options.CRDs); err != nil {
		return err
	}
	return c.client.awaitControllers(ctx)
}

// refuseMachines keeps a subject away from machines that somebody cares about, in any namespace.
func (c *Cluster) refuseMachines(ctx context.Context) error {
	for _, resource := range []string{"machines", "machinesets", "machinedeployments"} {
		list, err := c.client.metadata.Resource(machinev1.SchemeGroupVersion.WithResource(resource)).List(ctx, metav1.ListOptions{Limit: 1})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return fmt.Errorf("cannot tell whether the cluster has Machines: %w", err)
		case len(list.Items) > 0:
			return fmt.Errorf("refusing the cluster: it already has Machines or their owners, such as %s %s/%s", resource, list.Items[0].Namespace, list.Items[0].Name)
		}
	}
	return nil
}

// installCRDs adds those that are missing, and leaves the others as they are.
func (c *Cluster) installCRDs(ctx context.Context, config *rest.Config, crds []*apiextensionsv1.CustomResourceDefinition) error {
	if len(crds) == 0 {
		crds = controlplane.PinnedCRDs()
	}
	present, err := c.client.metadata.Resource(crdResource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(slices.Clone(crds), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return slices.ContainsFunc(present.Items, func(there metav1.PartialObjectMetadata) bool { return there.Name == crd.Name })
	})
	if len(missing) == 0 {
		return nil
	}
	config = rest.CopyConfig(config)
	config.UserAgent = FieldManager
	return controlplane.InstallCRDs(ctx, config, missing)
}

// Kubeconfig is the path of a file that leads to the cluster.
func (c *Cluster) Kubeconfig() string { return c.kubeconfig }

// Died is closed when a cluster of the run's own is gone. For any other it is nil.
func (c *Cluster) Died() <-chan struct{} {
	if c.plane == nil {
		return nil
	}
	return c.plane.Died()
}

// Check says why the cluster does not work, or returns nil.
func (c *Cluster) Check(ctx context.Context) error {
	if c.plane != nil {
		return c.plane.Check(ctx)
	}
	_, err := c.client.readLock(ctx)
	return err
}

// Stop removes a cluster of the run's own. From any other it removes what the run made, even if its worker was killed.
func (c *Cluster) Stop() (err error) {
	if c.lock != nil {
		defer c.lock.stopRenewing()
	}
	if c.lock != nil && c.plane == nil {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
		defer cancel()
		// If the sweep fails the lock stays, so that the next run finishes the work.
		if err = c.client.sweepEverything(ctx); err == nil {
			err = c.lock.remove(ctx)
		}
	}
	return errors.Join(err, c.release())
}
