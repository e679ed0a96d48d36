// Package isolation keeps a run apart from all else in a cluster that has real controllers. It says which objects
// are the run's, gives them namespaces of their own, refuses what Kubernetes would carry over to other objects, and
// removes what the run made. It may import dialect, scenario and the simulator.
package isolation

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/harness/internal/dialect"
)

// FieldManager is the user agent of a run's writes. The server notes it in each object's managedFields, which
// is how a killed run's objects are found again. Unlike a label, it is not in a copy that somebody makes of one.
const FieldManager = "machinesim-run"

const (
	requestTimeout = 30 * time.Second
	pollInterval   = 100 * time.Millisecond
)

// Tenant is a run's place in a cluster. Its requests are not recorded. It is not safe for concurrent use.
type Tenant struct {
	typed    kubernetes.Interface
	metadata metadata.Interface
	// shared says that other people use the cluster too.
	shared     bool
	machineAPI dialect.Resources
	// lock is nil if no run holds the cluster, and then nothing in it is a run's.
	lock *coordinationv1.Lease
	// controllers are the field managers of Kubernetes' own components.
	controllers sets.Set[string]

	// These are known to be the run's, and stay so after they are gone.
	uids                    sets.Set[types.UID]
	nodes, namespaces, crds sets.Set[string]
	// written holds the resources of which the run has made an object.
	written sets.Set[schema.GroupVersionResource]
	// heartbeats are the simulated kubelets' leases.
	heartbeats map[string]*coordinationv1.Lease
}

// Connect only reads. The tenant is the run that holds the cluster's lock, if any does.
func Connect(ctx context.Context, server *rest.Config, shared bool, machineAPI dialect.Resources) (*Tenant, error) {
	config := rest.CopyConfig(server)
	config.UserAgent, config.Timeout, config.WarningHandler = FieldManager, requestTimeout, rest.NoWarnings{}
	t := &Tenant{
		shared: shared, machineAPI: machineAPI, controllers: sets.New("kube-apiserver", "kube-controller-manager", "kube-scheduler"),
		uids: sets.New[types.UID](), nodes: sets.New[string](), namespaces: sets.New[string](), crds: sets.New[string](),
		written: sets.New[schema.GroupVersionResource](), heartbeats: map[string]*coordinationv1.Lease{},
	}
	var err error
	if t.typed, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if t.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	if err := t.findLock(ctx); err != nil {
		return nil, err
	}
	return t, t.findControllerManager(ctx)
}

// findControllerManager learns its name from what it publishes, since k3s and its like give it their own.
func (t *Tenant) findControllerManager(ctx context.Context) error {
	published, err := t.typed.CoreV1().ConfigMaps(metav1.NamespaceDefault).Get(ctx, rootCertificate, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read the cluster: %w", err)
	}
	if managers := published.ManagedFields; len(managers) == 1 {
		t.controllers.Insert(managers[0].Manager)
	}
	return nil
}
