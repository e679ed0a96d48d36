package testcluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/harness/internal/isolation"
	"github.com/machinesim/machinesim/internal/controlplane"
	"github.com/machinesim/machinesim/internal/simulator/standins"
)

// startFull starts a control plane with kube-controller-manager and kube-scheduler.
func startFull(ctx context.Context, options controlplane.Options) (*controlplane.Plane, error) {
	var err error
	if options.Binaries, err = controlplane.Find(ctx, options.Progress, controlplane.ControllerManager, controlplane.Scheduler); err != nil {
		return nil, err
	}
	plane, err := controlplane.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	common := []string{"--kubeconfig=" + plane.Kubeconfig(), "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"}
	err = errors.Join(plane.Launch(controlplane.Scheduler, common...), plane.Launch(controlplane.ControllerManager, append(common,
		"--service-account-private-key-file="+controlplane.ServiceAccountKeyFile, "--flex-volume-plugin-dir=.",
		// The format of scenarios promises 40s. Since 1.32 the default is 50s.
		"--node-monitor-grace-period=40s",
		// These make the controllers look more often, and change no outcome.
		"--node-monitor-period=1s", "--node-eviction-rate=10", "--pvclaimbinder-sync-period=1s", "--attach-detach-reconcile-sync-period=1s",
	)...))
	if err != nil {
		return nil, errors.Join(err, plane.Stop())
	}
	return plane, nil
}

func openFull(ctx context.Context, options Options) (*Cluster, error) {
	plane, err := startFull(ctx, controlplane.Options{CRDs: options.CRDs, Progress: options.Progress})
	if err != nil {
		return nil, err
	}
	return enter(ctx, &Cluster{kubeconfig: plane.Kubeconfig(), plane: plane, release: plane.Stop}, options)
}

// awaitControllers has a Deployment make a pod that fits no Node, and waits until the scheduler says so.
// Without those two at work, every scenario with a pod would fail through no fault of the subject's.
func awaitControllers(ctx context.Context, config *rest.Config, tenant *isolation.Tenant) error {
	// Controllers that have just started take a while on a busy machine.
	const name, patience = "machinesim-probe", 90 * time.Second
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	objects, err := standins.Workload{Name: name, Replicas: 1, Machine: name, Pinned: true}.Objects()
	if err != nil {
		return err
	}
	if err := client.AppsV1().RESTClient().Post().Namespace(metav1.NamespaceDefault).Resource("deployments").Body(objects[0]).Do(ctx).Error(); err != nil {
		return fmt.Errorf("cannot create a Deployment in the cluster: %w", err)
	}
	absent := "kube-controller-manager made no pod for a Deployment"
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		pods, err := client.CoreV1().Pods(metav1.NamespaceDefault).List(ctx, metav1.ListOptions{LabelSelector: standins.LabelWorkload + "=" + name})
		if err != nil || len(pods.Items) == 0 {
			return false, err
		}
		absent = "kube-scheduler did not look at a new pod"
		return len(pods.Items[0].Status.Conditions) > 0, nil
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("the cluster cannot run scenarios: in %s, %s", patience, absent)
	} else if err != nil {
		return err
	}
	return tenant.Sweep(ctx)
}
