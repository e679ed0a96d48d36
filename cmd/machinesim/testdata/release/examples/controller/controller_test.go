package controller_test

import (
	"context"
	"errors"
	"testing"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/machinesim/machinesim/examples/controller"
	"github.com/machinesim/machinesim/harness"
	"github.com/machinesim/machinesim/harness/matchers"
	"github.com/machinesim/machinesim/harness/specs"
	"github.com/machinesim/machinesim/reports"
)

var subject = harness.Subject{Name: "example", Start: start}

func start(ctx context.Context, env harness.Environment) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(env.Control, ctrl.Options{
		Scheme: scheme,
		// A listener would stop the virtual clock, and each scenario starts a controller of the same name.
		Metrics:    metrics.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	reconciler := &controller.Reconciler{Client: manager.GetClient(), Driver: env.Driver}
	if err := ctrl.NewControllerManagedBy(manager).For(&v1alpha1.Machine{}).Complete(reconciler); err != nil {
		return err
	}
	return manager.Start(ctx)
}

func TestMain(m *testing.M) {
	// The end of what goes to klog or to standard error is kept with each failure.
	ctrl.SetLogger(klog.Background())
	harness.Serve(subject)
	m.Run()
}

func TestController(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "example controller")
}

var _ = specs.Describe("the embedded suites", harness.Options{Subject: &subject, Focus: []string{"drain/never-joined"}})

var _ = specs.Describe("our own scenarios", harness.Options{Subject: &subject, Paths: []string{"scenarios"}},
	func(result reports.Result) {
		Expect(result).To(matchers.Record(
			matchers.Call("create", "worker-1"),
			matchers.Phase("worker-1", "Running"),
			matchers.Call("delete", "worker-1"),
		))
		Expect(result).NotTo(matchers.Record(matchers.Request("delete", "pods")))
	})
