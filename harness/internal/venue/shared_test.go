package venue_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	machinev1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/harness/internal/engine"
	"github.com/machinesim/machinesim/harness/internal/scenario"
	"github.com/machinesim/machinesim/harness/internal/subject"
	"github.com/machinesim/machinesim/harness/internal/venue"
	"github.com/machinesim/machinesim/internal/controlplane"
	"github.com/machinesim/machinesim/reports"
)

const (
	patience    = 3 * time.Minute
	foreignNode = "kind-control-plane"
)

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// furnish puts in what a kind cluster holds: an untainted Node with a heartbeat, a DaemonSet that tolerates
// everything, and system pods. It adds a user's pod that waits for a second Node, and a user's Secret.
func furnish(ctx context.Context, client kubernetes.Interface) {
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: foreignNode, Labels: map[string]string{corev1.LabelHostname: foreignNode}}}
	node.Status = corev1.NodeStatus{Capacity: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}}
	must(client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}))
	leases := client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	must(leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: foreignNode}}, metav1.CreateOptions{}))
	beating, stop := context.WithCancel(context.Background())
	DeferCleanup(stop)
	go wait.UntilWithContext(beating, func(ctx context.Context) {
		beat := fmt.Appendf(nil, `{"spec":{"renewTime":%q}}`, time.Now().Format(metav1.RFC3339Micro))
		_, _ = leases.Patch(ctx, foreignNode, types.MergePatchType, beat, metav1.PatchOptions{})
	}, 2*time.Second)

	parts := func(name string) (metav1.ObjectMeta, *metav1.LabelSelector, corev1.PodTemplateSpec) {
		meta := metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": name}}
		return meta, &metav1.LabelSelector{MatchLabels: meta.Labels},
			corev1.PodTemplateSpec{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}}}
	}
	meta, selector, template := parts("kube-proxy")
	template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	daemons := &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: selector, Template: template}}
	must(client.AppsV1().DaemonSets(metav1.NamespaceSystem).Create(ctx, daemons, metav1.CreateOptions{}))
	meta, selector, template = parts("coredns")
	dns := &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Selector: selector, Template: template}}
	must(client.AppsV1().Deployments(metav1.NamespaceSystem).Create(ctx, dns, metav1.CreateOptions{}))
	meta, selector, template = parts("users")
	template.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: selector, TopologyKey: corev1.LabelHostname}},
	}}
	users := &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(2)), Selector: selector, Template: template}}
	must(client.AppsV1().ReplicaSets(metav1.NamespaceDefault).Create(ctx, users, metav1.CreateOptions{}))
	must(client.CoreV1().Secrets(metav1.NamespaceDefault).Create(ctx, &corev1.Secret{ObjectMeta: meta}, metav1.CreateOptions{}))
	Eventually(func() []corev1.Pod {
		return must(client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + foreignNode})).Items
	}, patience, 200*time.Millisecond).Should(HaveLen(3))
}

// inventory names every object of the cluster, with what would show that it was replaced or changed.
func inventory(ctx context.Context, config *rest.Config) []string {
	served := must(discovery.NewDiscoveryClientForConfigOrDie(config).ServerPreferredResources())
	client := metadata.NewForConfigOrDie(config)
	var objects []string
	for kind := range must(discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, served))) {
		if kind.Resource == "events" {
			continue
		}
		list, err := client.Resource(kind).List(ctx, metav1.ListOptions{})
		// Discovery lags behind a deleted CRD.
		if apierrors.IsNotFound(err) {
			continue
		}
		for _, o := range must(list, err).Items {
			line := fmt.Sprint(kind.Resource, " ", o.Namespace, "/", o.Name, " ", o.UID, " ", o.Generation, o.Finalizers, o.DeletionTimestamp)
			if kind.Resource == "secrets" || kind.Resource == "nodes" {
				line += o.ResourceVersion
			}
			objects = append(objects, line)
		}
	}
	slices.Sort(objects)
	return objects
}

var _ = Describe("A cluster that holds what kind's does", Ordered, ContinueOnFailure, func() {
	var config *rest.Config
	var client kubernetes.Interface
	var at venue.Venue
	var before []string
	crds := schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

	BeforeAll(func(ctx context.Context) {
		plane := must(venue.StartFull(ctx, controlplane.Options{APIServerFlags: []string{"--authorization-mode=Node,RBAC", "--disable-admission-plugins="}}))
		DeferCleanup(plane.Stop)
		config = plane.Config()
		config.WarningHandler = rest.NoWarnings{}
		client = kubernetes.NewForConfigOrDie(config)
		at = must(venue.Parse(venue.Flags{Cluster: "kubeconfig:" + plane.Kubeconfig()}))
		furnish(ctx, client)
		definitions := metadata.NewForConfigOrDie(config).Resource(crds)
		Expect(definitions.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})).To(Succeed())
		Eventually(func() any { return must(definitions.List(ctx, metav1.ListOptions{})).Items }, patience, 100*time.Millisecond).Should(BeEmpty())
		Eventually(func() bool {
			earlier := before
			before = inventory(ctx, config)
			return slices.Equal(earlier, before)
		}, patience, time.Second).Should(BeTrue())
	})

	AfterEach(func(ctx context.Context) {
		changes := func() []string {
			return sets.List(sets.New(inventory(ctx, config)...).SymmetricDifference(sets.New(before...)))
		}
		// The DaemonSet may make one more pod before it learns that the Node is gone, and then takes it back.
		Expect(changes()).To(Or(BeEmpty(), HaveEach(HavePrefix("pods kube-system/kube-proxy-"))))
		Eventually(changes, patience, time.Second).Should(BeEmpty())
	})

	It("runs a scenario whose subject can neither see nor change what is foreign, and lets in no second run", func(ctx context.Context) {
		opener := venue.NewOpener(at, venue.Options{})
		cluster := must(opener.Open(ctx))
		defer func() { Expect(cluster.Stop()).To(Succeed()) }()
		Expect(opener.Open(ctx)).Error().To(MatchError(ContainSubstring("another run is using it")))

		curious := subject.Reference("")
		start := curious.Start
		curious.Start = func(ctx context.Context, env subject.Environment) error {
			defer GinkgoRecover()
			core := kubernetes.NewForConfigOrDie(env.Target).CoreV1()
			Expect(must(core.Nodes().List(ctx, metav1.ListOptions{})).Items).To(BeEmpty())
			Expect(must(core.Pods("").List(ctx, metav1.ListOptions{})).Items).To(BeEmpty())
			_, err := core.Nodes().Get(ctx, foreignNode, metav1.GetOptions{})
			Expect(err).To(MatchError(apierrors.IsNotFound, "NotFound"))
			Expect(core.Nodes().Delete(ctx, foreignNode, metav1.DeleteOptions{})).To(MatchError(apierrors.IsForbidden, "Forbidden"))
			Expect(core.Secrets(env.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})).To(MatchError(apierrors.IsForbidden, "Forbidden"))
			return start(ctx, env)
		}
		outcome := engine.Run(suite, engine.Job{
			Scenario: must(scenario.Load("testdata/fidelity/moves.yaml"))[0], Subject: curious, Seed: 1, Server: config, Venue: at, Log: GinkgoWriter,
		})
		Expect(outcome.Result.Verdict).To(Equal(reports.Pass), outcome.Result.Text())
		Expect(outcome.Dirty).To(BeFalse())
	})

	It("is left as it was by an interrupted run", func(ctx context.Context) {
		running, interrupt := context.WithCancel(ctx)
		go func() {
			defer interrupt()
			_ = wait.PollUntilContextCancel(running, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
				_, err := client.CoreV1().ConfigMaps(metav1.NamespaceDefault).Get(ctx, "last-step", metav1.GetOptions{})
				return err == nil, nil
			})
		}()
		_, err := runAll(running, harness.Options{Cluster: "kubeconfig:" + at.Place, Paths: []string{"testdata/endless.yaml"}})
		Expect(err).To(MatchError("interrupted after 0 of 1 scenarios"))
	})

	It("loses what a killed run left, once that run's lock has expired", func(ctx context.Context) {
		killed := rest.CopyConfig(config)
		killed.UserAgent = venue.FieldManager
		its := kubernetes.NewForConfigOrDie(killed)
		lock := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "machinesim"}}
		lock.Spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(-time.Minute)))
		must(its.CoordinationV1().Leases(metav1.NamespaceDefault).Create(ctx, lock, metav1.CreateOptions{}))
		must(its.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "left", Finalizers: []string{"example.com/hold"}}}, metav1.CreateOptions{}))
		By("waiting for a DaemonSet's pod that does not fit on that Node")
		Eventually(func() []corev1.Pod {
			return must(client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName="})).Items
		}, patience, 100*time.Millisecond).Should(HaveLen(1))
		Expect(must(venue.NewOpener(at, venue.Options{}).Open(ctx)).Stop()).To(Succeed())
	})

	It("is refused, untouched, if it has a Machine", func(ctx context.Context) {
		Expect(controlplane.InstallCRDs(ctx, config, nil)).To(Succeed())
		machine := &unstructured.Unstructured{}
		machine.SetGroupVersionKind(machinev1.SchemeGroupVersion.WithKind("Machine"))
		machine.SetName("precious")
		must(dynamic.NewForConfigOrDie(config).Resource(machinev1.SchemeGroupVersion.WithResource("machines")).
			Namespace(metav1.NamespacePublic).Create(ctx, machine, metav1.CreateOptions{}))
		before = inventory(ctx, config)
		Expect(venue.NewOpener(at, venue.Options{}).Open(ctx)).Error().To(MatchError(ContainSubstring("kube-public/precious")))
	})
})
