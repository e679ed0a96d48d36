package testcluster_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/internal/controlplane"
)

const patience = 3 * time.Minute

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// usersCluster has a real controller manager and scheduler, and a user who works with kubectl.
type usersCluster struct {
	kubernetes.Interface
	dynamic    dynamic.Interface
	config     *rest.Config
	kubeconfig string
}

func startUsersCluster(ctx context.Context) *usersCluster {
	binaries := must(controlplane.Find(ctx, GinkgoWriter, controlplane.ControllerManager, controlplane.Scheduler))
	plane := must(controlplane.Start(ctx, controlplane.Options{Binaries: binaries, APIServerFlags: []string{"--authorization-mode=Node,RBAC", "--disable-admission-plugins="}}))
	DeferCleanup(plane.Stop)
	config := plane.Config()
	config.UserAgent, config.WarningHandler = "kubectl", rest.NoWarnings{}
	c := &usersCluster{kubernetes.NewForConfigOrDie(config), dynamic.NewForConfigOrDie(config), config, plane.Kubeconfig()}
	c.deleteCRDs(ctx)
	common := []string{"--kubeconfig=" + plane.Kubeconfig(), "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"}
	Expect(plane.Launch(controlplane.Scheduler, common...)).To(Succeed())
	Expect(plane.Launch(controlplane.ControllerManager, append(common, "--flex-volume-plugin-dir=.", "--controllers=*,bootstrapsigner",
		"--allocate-node-cidrs", "--cluster-cidr=10.244.0.0/16", "--node-monitor-grace-period=1h",
		"--node-monitor-period=500ms", "--node-eviction-rate=10", "--pvclaimbinder-sync-period=1s")...)).To(Succeed())
	return c
}

func (c *usersCluster) deleteCRDs(ctx context.Context) {
	crds := c.objectsLike(manifests("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}")[0])
	// Deleting the collection would leave their objects in storage.
	for _, crd := range must(crds.List(ctx, metav1.ListOptions{})).Items {
		Expect(crds.Delete(ctx, crd.GetName(), metav1.DeleteOptions{})).To(Succeed())
	}
	Eventually(func() any { return must(crds.List(ctx, metav1.ListOptions{})).Items }, patience, 100*time.Millisecond).Should(BeEmpty())
}

func file(path string) string { return string(must(os.ReadFile(path))) }

func manifests(text string) (objects []*unstructured.Unstructured) {
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewBufferString(text)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		objects = append(objects, must(object, err))
	}
}

func (c *usersCluster) objectsLike(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return c.dynamic.Resource(resource).Namespace(object.GetNamespace())
}

// apply tries again, since a pod needs its Namespace's ServiceAccount.
func (c *usersCluster) apply(ctx context.Context, text string) {
	GinkgoHelper()
	for _, object := range manifests(text) {
		Eventually(func() (err error) {
			if object.GetKind() == "Node" {
				_, err = c.objectsLike(object).Create(ctx, object, metav1.CreateOptions{})
			} else {
				_, err = c.objectsLike(object).Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "kubectl", Force: true})
			}
			return err
		}, patience, 100*time.Millisecond).Should(Succeed())
	}
}

func (c *usersCluster) has(ctx context.Context, text string) bool {
	object := manifests(text)[0]
	found, err := c.objectsLike(object).Get(ctx, object.GetName(), metav1.GetOptions{})
	return !apierrors.IsNotFound(err) && must(found, err).GetDeletionTimestamp() == nil
}

func (c *usersCluster) delete(ctx context.Context, text string) {
	GinkgoHelper()
	for _, object := range manifests(text) {
		Expect(c.objectsLike(object).Delete(ctx, object.GetName(), metav1.DeleteOptions{})).To(Succeed())
		Eventually(func() error {
			_, err := c.objectsLike(object).Get(ctx, object.GetName(), metav1.GetOptions{})
			return err
		}, patience, 100*time.Millisecond).Should(MatchError(apierrors.IsNotFound, "NotFound"))
	}
}

// inventory holds every object whole, with its resource version, so that a change shows even if it was undone.
// It leaves out only what any Node's coming and going changes: a DaemonSet's count, and why a pod is Pending.
func (c *usersCluster) inventory(ctx context.Context) map[string]string {
	// Discovery lags behind a deleted CRD.
	served, _ := c.Discovery().ServerPreferredResources()
	objects := map[string]string{}
	for kind := range must(discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, served))) {
		list, err := c.dynamic.Resource(kind).List(ctx, metav1.ListOptions{})
		if kind.Resource == "events" || apierrors.IsNotFound(err) {
			continue
		}
		for _, o := range must(list, err).Items {
			if node, _, _ := unstructured.NestedString(o.Object, "spec", "nodeName"); kind.Resource == "daemonsets" || kind.Resource == "pods" && node == "" {
				delete(o.Object, "status")
				o.SetResourceVersion("")
			}
			o.SetManagedFields(nil)
			if o.GetLabels()["apiserver.kubernetes.io/identity"] == "" {
				objects[fmt.Sprint(kind.Resource, " ", o.GetNamespace(), "/", o.GetName())] = string(must(o.MarshalJSON()))
			}
		}
	}
	return objects
}

func (c *usersCluster) settledInventory(ctx context.Context) (settled map[string]string) {
	Eventually(func() bool {
		earlier := settled
		settled = c.inventory(ctx)
		return maps.Equal(earlier, settled)
	}, patience, 1500*time.Millisecond).Should(BeTrue())
	return settled
}

func changes(before, after map[string]string) (changed []string) {
	for name, content := range before {
		if after[name] != content {
			changed = append(changed, fmt.Sprintf("%s was\n%s\nand is\n%s", name, content, after[name]))
		}
	}
	for name := range after {
		if before[name] == "" {
			changed = append(changed, name+" is new")
		}
	}
	return changed
}
