package testcluster_test

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/internal/controlplane"
	"github.com/machinesim/machinesim/reports"
)

const (
	lastStep   = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: last-step}}"
	team       = "{apiVersion: v1, kind: Namespace, metadata: {name: team}}"
	usersOwn   = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: team}, data: {mine: too}}"
	endless    = "testdata/shared/endless.yaml"
	oneMachine = "given: {machines: [{name: worker-1}]}\nsteps: [{expect: {cloud: {vms: 1}}}]"
)

func scenarioFile(text string) string {
	path := filepath.Join(GinkgoT().TempDir(), "mine.yaml")
	Expect(os.WriteFile(path, []byte("version: 1\nname: shared/mine\nrule: Nothing foreign changes.\n"+text), 0o600)).To(Succeed())
	return path
}

// startRun runs a scenario in a process of its own.
func startRun(kubeconfig, path string, env ...string) *gexec.Session {
	cmd := exec.Command(must(os.Executable()), runArgument, kubeconfig, path)
	cmd.Env = append(os.Environ(), env...)
	session := must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait(patience) })
	return session
}

var _ = Describe("A user's own cluster", Ordered, ContinueOnFailure, func() {
	var cluster *usersCluster
	var before map[string]string
	run := func(ctx context.Context, options harness.Options, paths ...string) (*reports.Report, error) {
		options.Cluster, options.Paths = "kubeconfig:"+cluster.kubeconfig, paths
		return runAll(ctx, options)
	}
	refusal := func(ctx context.Context) error {
		_, err := run(ctx, harness.Options{}, scenarioFile(oneMachine))
		return err
	}
	// withoutAWrite relies on the lock, which a run writes before anything else.
	withoutAWrite := func(ctx context.Context, do func()) {
		GinkgoHelper()
		leases := cluster.CoordinationV1().Leases(metav1.NamespaceDefault)
		watch := must(leases.Watch(ctx, metav1.ListOptions{ResourceVersion: must(leases.List(ctx, metav1.ListOptions{})).ResourceVersion}))
		defer watch.Stop()
		do()
		Expect(watch.ResultChan()).NotTo(Receive())
	}
	awaitLastStep := func(ctx context.Context) {
		Eventually(cluster.has, patience, 100*time.Millisecond).WithArguments(ctx, lastStep).Should(BeTrue())
	}

	BeforeAll(func(ctx context.Context) {
		cluster = startUsersCluster(ctx)
		cluster.apply(ctx, file("testdata/shared/bystanders.yaml"))
		before = cluster.settledInventory(ctx)
	})

	AfterEach(func(ctx context.Context) {
		// The DaemonSet may make one more pod before it learns that the Node is gone, and then takes it back.
		Expect(changes(before, cluster.inventory(ctx))).To(Or(BeEmpty(), HaveEach(MatchRegexp(`^pods kube-system/kube-proxy-\w+ is new`))))
		Eventually(func() []string { return changes(before, cluster.inventory(ctx)) }, patience, time.Second).Should(BeEmpty())
	})

	// This comes first, since the garbage collector remembers a kind for a while.
	It("is refused if an object would be collected once MCM's kinds are defined", func(ctx context.Context) {
		const restored = "{apiVersion: v1, kind: ConfigMap, metadata: {name: restored, namespace: mine, " +
			"ownerReferences: [{apiVersion: machine.sapcloud.io/v1alpha1, kind: Machine, name: gone, uid: '1'}]}}"
		cluster.apply(ctx, restored)
		withoutAWrite(ctx, func() {
			Expect(refusal(ctx)).To(MatchError(ContainSubstring("configmaps mine/restored names the Machine gone")))
		})
		cluster.delete(ctx, restored)
	})

	It("runs scenarios whose names, selectors, claims and Nodes would reach the user's objects", func(ctx context.Context) {
		report, err := run(ctx, harness.Options{}, "testdata/shared/contained", "testdata/fidelity/moves.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Results).To(And(HaveLen(4), HaveEach(And(HaveField("Verdict", reports.Pass), HaveField("Reason", "")))))
	})

	It("lets a subject neither see nor change what is foreign, and does not blame it for that", func(ctx context.Context) {
		report, err := run(ctx, harness.Options{Subject: &curious}, scenarioFile("steps:\n- expect: {object: Event/about-a-node, gone: false, within: 1m}\n- expect: {cloud: {vms: 1}}"))
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Results).To(ConsistOf(And(HaveField("Verdict", reports.Error), HaveField("Reason", And(
			ContainSubstring("delete nodes real-1 was refused"), ContainSubstring("may be the cause of this: expected"))))))
	})

	DescribeTable("refuses, before the first write", func(ctx context.Context, text, says string) {
		withoutAWrite(ctx, func() {
			report, err := run(ctx, harness.Options{}, scenarioFile("steps:\n- "+text+"\n- expect: {cloud: {vms: 0}}"))
			Expect(err).NotTo(HaveOccurred())
			Expect(report.Results).To(ConsistOf(And(HaveField("Verdict", reports.Error), HaveField("Reason", MatchRegexp(says)))))
		})
	},
		Entry("a machine whose Node would have a real one's name", "create: {machine: real-1}", "the cluster has nodes real-1"),
		Entry("a step on a real Node", "label: {object: Node/real-1, set: {a: b}}", "the cluster has nodes real-1"),
		Entry("a Namespace that is there", "apply: {apiVersion: v1, kind: Namespace, metadata: {name: mine}}", "the cluster has namespaces mine"),
		Entry("a Namespace for which a real volume waits", "apply: {apiVersion: v1, kind: Namespace, metadata: {name: later}}", "persistentvolumes reserved waits"),
		Entry("a pod for a real Node", "apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: real-1, containers: [{name: c, image: x}]}}", "Pod p.*nodes real-1"),
		Entry("a pod with a real disk", "apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: x}], volumes: [{name: d, gcePersistentDisk: {pdName: x}}]}}", "Pod p.*volume d"),
		Entry("a claim with no class", `apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, "PersistentVolumeClaim c.*own storage"),
		Entry("a claim of a real class", `apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, annotations: {volume.beta.kubernetes.io/storage-class: standard}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, "PersistentVolumeClaim c.*own storage"),
		Entry("a claim that names a real volume", `apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {storageClassName: machinesim-cloud, volumeName: spare}}`, "persistentvolumes spare"),
		Entry("a volume that is a real one's disk", `apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {csi: {driver: disk.example.com, volumeHandle: precious}}}`, "persistentvolumes spare is the same disk"),
		Entry("a volume whose storage would be erased", `apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {persistentVolumeReclaimPolicy: Recycle, hostPath: {path: /x}}}`, "PersistentVolume v.*Recycle"),
		Entry("a default priority", `apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: all}, value: 1, globalDefault: true}`, "PriorityClass all"),
		Entry("a load balancer", `apply: {apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`, "Service s.*load balancer"),
		Entry("a webhook", `apply: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: w}}`, "MutatingWebhookConfiguration w.*whole cluster"),
	)

	It("refuses a patch by what it would leave", func(ctx context.Context) {
		report, err := run(ctx, harness.Options{}, "testdata/shared/refused-at-the-write")
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Results).To(HaveEach(HaveField("Verdict", reports.Error)))
		Expect(report.Results).To(ConsistOf(
			HaveField("Reason", MatchRegexp(`"worker-1" is forbidden.*other people's pods`)), HaveField("Reason", MatchRegexp(`"web" is forbidden.*real Node`))))
	})

	It("refuses a step that would delete a Namespace with the user's Secret in it", func(ctx context.Context) {
		const secret = "{apiVersion: v1, kind: Secret, metadata: {name: mine, namespace: team}}"
		// The user's label on a simulated Node is what tells the scenario to go on.
		session := startRun(cluster.kubeconfig, scenarioFile("given: {machines: [{name: worker-1}], objects: ["+team+"]}\nsteps:\n"+
			"- expect: {cel: \"nodes.all(n, 'go' in n.metadata.labels)\", within: 8760h}\n- delete: {object: Namespace/team}"))
		cluster.apply(ctx, secret)
		Eventually(func() error {
			_, err := cluster.CoreV1().Nodes().Patch(ctx, "worker-1", types.MergePatchType, []byte(`{"metadata":{"labels":{"go":"on"}}}`), metav1.PatchOptions{})
			return err
		}, patience, 50*time.Millisecond).Should(Succeed())
		Eventually(session, patience).Should(gexec.Exit(1))
		Expect(session).To(gbytes.Say(`"team" is forbidden: it holds secrets team/mine`))
		Expect(cluster.has(ctx, secret)).To(BeTrue())
		cluster.delete(ctx, team)
	})

	It("is reached through the proxy that the environment names", func() {
		server := strings.TrimPrefix(cluster.config.Host, "https://")
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			defer GinkgoRecover()
			far := must(net.Dial("tcp", server))
			defer func() { _ = far.Close() }()
			near, _, err := http.NewResponseController(w).Hijack()
			defer func() { _ = must(near, err).Close() }()
			must(io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"))
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}))
		DeferCleanup(proxy.Close)
		kubeconfig := must(clientcmd.LoadFromFile(cluster.kubeconfig))
		for _, entry := range kubeconfig.Clusters {
			entry.Server, entry.TLSServerName = "https://cluster.invalid", "localhost"
		}
		path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
		Expect(clientcmd.WriteToFile(*kubeconfig, path)).To(Succeed())
		Eventually(startRun(path, scenarioFile(oneMachine), "HTTPS_PROXY="+proxy.URL, "NO_PROXY=none"), patience).Should(gexec.Exit(0))
	})

	It("lets in no second run, and keeps what the user adds beside a run that is then interrupted", func(ctx context.Context) {
		session := startRun(cluster.kubeconfig, endless)
		awaitLastStep(ctx)
		Expect(refusal(ctx)).To(MatchError(ContainSubstring("another run is using it")))
		additions := []string{
			"{apiVersion: v1, kind: Secret, metadata: {name: mine, namespace: team}}", usersOwn,
			// Its selector and labels are those of the run's StatefulSet.
			"{apiVersion: v1, kind: Pod, metadata: {name: copy, namespace: mine, labels: {machinesim.io/simulated: 'true'}}, " +
				"spec: {nodeSelector: {machinesim.io/simulated: 'true'}, tolerations: [{operator: Exists}], containers: [{name: c, image: x}]}}",
		}
		additions = append(additions, strings.Split(file("testdata/shared/machine.yaml"), "---")...)
		cluster.apply(ctx, strings.Join(additions, "\n---\n"))

		Eventually(session.Interrupt(), patience).Should(gexec.Exit(1))
		for _, object := range additions {
			Expect(cluster.has(ctx, object)).To(BeTrue(), object)
		}
		Expect(string(session.Err.Contents())).To(And(
			ContainSubstring("Left in the cluster: configmaps team/settings, which somebody else has written to"),
			ContainSubstring("Left in the cluster: namespaces team, which holds"),
			ContainSubstring("machines.machine.sapcloud.io, which holds machines mine/prod-1"),
			MatchRegexp(`interrupted after 0 of 1 scenarios; shared/endless was at step \d`)))
		cluster.delete(ctx, additions[2]+"\n---\n"+team)
		cluster.deleteCRDs(ctx)
	})

	It("loses what a killed run left, and nothing that the user has made since", func(ctx context.Context) {
		session := startRun(cluster.kubeconfig, endless)
		awaitLastStep(ctx)
		session.Kill().Wait(patience)
		expired := []byte(`{"spec":{"renewTime":"2020-01-01T00:00:00.000000Z"}}`)
		must(cluster.CoordinationV1().Leases(metav1.NamespaceDefault).Patch(ctx, "machinesim", types.MergePatchType, expired, metav1.PatchOptions{}))
		class, machine, _ := strings.Cut(file("testdata/shared/machine.yaml"), "---")
		cluster.apply(ctx, file("testdata/shared/machine.yaml")+"---\n"+usersOwn)
		withoutAWrite(ctx, func() {
			Expect(refusal(ctx)).To(MatchError(ContainSubstring("machines mine/prod-1")))
		})
		Expect(cluster.has(ctx, machine)).To(BeTrue())

		cluster.delete(ctx, machine)
		next := startRun(cluster.kubeconfig, scenarioFile(oneMachine))
		Eventually(next, patience).Should(gexec.Exit(0))
		Expect(next.Err).To(gbytes.Say("Removing what a killed run left"))
		Expect(cluster.has(ctx, class) && cluster.has(ctx, usersOwn)).To(BeTrue())
		cluster.delete(ctx, team)
		cluster.deleteCRDs(ctx)
	})

	It("is refused if its CRD lacks a field", func(ctx context.Context) {
		var older []*apiextensionsv1.CustomResourceDefinition
		for _, crd := range controlplane.PinnedCRDs() {
			if crd = crd.DeepCopy(); crd.Spec.Names.Kind == "Machine" {
				maps.DeleteFunc(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties, func(name string, _ apiextensionsv1.JSONSchemaProps) bool { return name == "providerID" })
			}
			older = append(older, crd)
		}
		Expect(controlplane.InstallCRDs(ctx, cluster.config, older)).To(Succeed())
		withoutAWrite(ctx, func() {
			report, err := run(ctx, harness.Options{}, scenarioFile(oneMachine))
			Expect(err).To(MatchError(ContainSubstring("machines.machine.sapcloud.io lacks the field .spec.providerID")))
			Expect(report.Results).To(ConsistOf(HaveField("Verdict", reports.Error)))
		})
		cluster.deleteCRDs(ctx)
	})
})
