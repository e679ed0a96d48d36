package harmful_test

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/machinesim/machinesim/harness"
)

var errExit = errors.New("out of memory")

// subject is the reference controller, and the harm that a scenario names in the ConfigMap "harm". One subject
// serves for all, so that they share a control plane.
var subject = func() harness.Subject {
	reference := harness.Reference()
	return harness.Subject{Name: "harmful", Features: reference.Features, Start: func(ctx context.Context, env harness.Environment) error {
		running, stop := context.WithCancel(ctx)
		go func() { _ = reference.Start(running, env) }()
		h := &hands{Context: ctx, env: env, stopController: stop}
		kinds := runtime.NewScheme()
		h.must(errors.Join(scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)))
		var err error
		h.Client, err = client.New(env.Control, client.Options{Scheme: kinds})
		h.must(err)

		order := named[corev1.ConfigMap]("harm")
		for h.Get(ctx, client.ObjectKeyFromObject(order), order) != nil {
			if time.Sleep(20 * time.Second); ctx.Err() != nil {
				return nil
			}
		}
		return harms[slices.IndexFunc(harms, func(one harm) bool { return one.name == order.Data["name"] })].act(h)
	}}
}()

// hands are what a harm is done with.
type hands struct {
	context.Context
	client.Client
	env            harness.Environment
	stopController func()
}

func (h *hands) must(err error) {
	if err != nil {
		panic(err)
	}
}

func named[T any, P interface {
	*T
	client.Object
}](name string) P {
	object := P(new(T))
	object.SetName(name)
	if _, isNode := any(object).(*corev1.Node); !isNode {
		object.SetNamespace("default")
	}
	return object
}

func asUnstructured(object client.Object, kind string) *unstructured.Unstructured {
	plain := named[unstructured.Unstructured](object.GetName())
	plain.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(kind))
	return plain
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func (h *hands) merge(object client.Object, patch string) error {
	return h.Patch(h, object, mergePatch(patch))
}

func (h *hands) mergeStatus(object client.Object, patch string) error {
	return h.Status().Patch(h, object, mergePatch(patch))
}

func (h *hands) lone() *v1alpha1.Machine {
	m := named[v1alpha1.Machine]("lone")
	h.must(h.Get(h, client.ObjectKeyFromObject(m), m))
	return m
}

func (h *hands) member() *v1alpha1.Machine {
	var machines v1alpha1.MachineList
	h.must(h.List(h, &machines, client.MatchingLabels{"name": "pool-a"}))
	return &machines.Items[len(machines.Items)-1]
}

func (h *hands) set() *v1alpha1.MachineSet {
	return named[v1alpha1.MachineSet](metav1.GetControllerOf(h.member()).Name)
}

func (h *hands) pod() *corev1.Pod {
	var pods corev1.PodList
	h.must(h.List(h, &pods))
	return &pods.Items[0]
}

func (h *hands) evict() error {
	return h.SubResource("eviction").Create(h, h.pod(), &policyv1.Eviction{})
}

func (h *hands) driverRequest() (*v1alpha1.Machine, *v1alpha1.MachineClass, *corev1.Secret) {
	class, secret := named[v1alpha1.MachineClass]("lone"), named[corev1.Secret]("cloud")
	h.must(errors.Join(h.Get(h, client.ObjectKeyFromObject(class), class), h.Get(h, client.ObjectKeyFromObject(secret), secret)))
	return h.lone(), class, secret
}

// twin is a new machine of the same class and set.
func twin(m *v1alpha1.Machine, name string) *v1alpha1.Machine {
	other := named[v1alpha1.Machine](name)
	other.Labels, other.OwnerReferences, other.Spec.Class = m.Labels, m.OwnerReferences, m.Spec.Class
	delete(other.Labels, v1alpha1.NodeLabelKey)
	return other
}
