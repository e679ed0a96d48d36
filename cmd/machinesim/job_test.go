package main_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/machinesim/machinesim/internal/controlplane"
)

var _ = It("examples/job/job.yaml suits a real API server's restricted namespace, and each pod runs its own shard", func(ctx context.Context) {
	plane, err := controlplane.Start(ctx, controlplane.Options{Progress: GinkgoWriter})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
	cluster := kubernetes.NewForConfigOrDie(plane.Config())
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "ci", Labels: map[string]string{"pod-security.kubernetes.io/warn": "restricted"}}}
	Expect(cluster.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	create := func(client rest.Interface, resource, manifest string) rest.Result {
		result := client.Post().Namespace("ci").Resource(resource).Param("fieldValidation", "Strict").
			SetHeader("Content-Type", "application/yaml").Body([]byte(manifest)).Do(ctx)
		Expect(result.Error()).To(Succeed())
		Expect(result.Warnings()).To(BeEmpty())
		return result
	}
	text, err := os.ReadFile(inRepository("examples/job/job.yaml"))
	Expect(err).NotTo(HaveOccurred())
	claim, manifest, _ := strings.Cut(string(text), "\n---\n")
	create(cluster.CoreV1().RESTClient(), "persistentvolumeclaims", claim)
	var job batchv1.Job
	Expect(create(cluster.BatchV1().RESTClient(), "jobs", manifest).Into(&job)).To(Succeed())

	command, pods := job.Spec.Template.Spec.Containers[0].Command, int(*job.Spec.Completions)
	for index := range pods {
		pod := withoutControlPlane(exec.Command(command[0], command[1:]...))
		pod.Dir, pod.Env = GinkgoT().TempDir(), append(pod.Env, "PATH="+filepath.Dir(binary), fmt.Sprint("JOB_COMPLETION_INDEX=", index))
		Expect(finish(pod)).To(gexec.Exit(3))
		Expect(readReport(pod.Dir, fmt.Sprint("shard-", index+1)).Shard).To(And(HaveField("Index", index+1), HaveField("Count", pods)))
	}
})
