package isolation

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
)

// In a shared cluster the run writes into no Namespace that was there. Each gets a private twin, which the scenario
// and the subject know by the plain name. Names, selectors and references end at a Namespace, so neither side's
// objects can find the other's, and a bootstrap token in the twin of kube-system opens nothing.

// Kubernetes puts these into every Namespace.
const (
	defaultAccount  = "default"
	rootCertificate = "kube-root-ca.crt"
)

// Controllers that have just started take a while on a busy machine.
const controllersTimeout = 90 * time.Second

// prefix differs from run to run, so that a twin which had to stay is in no later run's way.
func (t *Tenant) prefix() string {
	if t.lock == nil {
		return "machinesim-00000-"
	}
	return fmt.Sprintf("machinesim-%.5s-", t.lock.UID)
}

func (t *Tenant) isPrivate(namespace string) bool { return strings.HasPrefix(namespace, t.prefix()) }

func (t *Tenant) isRunNamespace(namespace string) bool {
	return !t.shared || t.isPrivate(namespace) || t.namespaces.Has(namespace)
}

// Namespace is where the run's objects of a namespace really are.
func (t *Tenant) Namespace(plain string) string {
	if plain == "" || t.isRunNamespace(plain) {
		return plain
	}
	return t.prefix() + plain
}

// Privatize changes the namespaces in a request's JSON body on which Kubernetes acts. It leaves alone what is no object.
func (t *Tenant) Privatize(resource schema.GroupVersionResource, body []byte) ([]byte, error) {
	var content map[string]any
	if !t.shared || utiljson.Unmarshal(body, &content) != nil {
		return body, nil
	}
	t.privatize(resource, content)
	return utiljson.Marshal(content)
}

func (t *Tenant) privatize(resource schema.GroupVersionResource, content fields) {
	move := func(reference fields) {
		if plain, ok := reference["namespace"].(string); ok {
			reference["namespace"] = t.Namespace(plain)
		}
	}
	move(nested(content, "metadata"))
	if resource == volumes {
		move(nested(content, "spec", "claimRef"))
	}
	// An Event must be in the namespace of what it is about, and one about a Node in default.
	for _, about := range []fields{nested(content, "involvedObject"), nested(content, "regarding")} {
		if namespace, _, _ := unstructured.NestedString(content, "metadata", "namespace"); about != nil && resource.Resource == events.Resource {
			about["namespace"] = namespace
		}
	}
}

// Publicize gives the twins their plain names in what the server sent.
func (t *Tenant) Publicize(body []byte) []byte {
	return bytes.ReplaceAll(body, []byte(t.prefix()), nil)
}

// EnsureNamespace makes the twin of a Namespace, unless there is one or the cluster has no such Namespace.
func (t *Tenant) EnsureNamespace(ctx context.Context, plain string) error {
	twin := t.Namespace(plain)
	if twin == plain || t.namespaces.Has(twin) {
		return nil
	}
	if original, err := t.get(ctx, namespaces, "", plain); original == nil {
		return err
	}
	// Its pods never run, so no Pod Security level that the cluster has as its default need hold for them.
	meta := metav1.ObjectMeta{Name: twin, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "privileged"}}
	if _, err := t.typed.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: meta}, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("cannot create the Namespace %s: %w", twin, err)
	}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, controllersTimeout, true, func(context.Context) (bool, error) {
		account, err := t.get(ctx, corev1.SchemeGroupVersion.WithResource("serviceaccounts"), twin, defaultAccount)
		return account != nil, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("the cluster cannot run scenarios: in %s, kube-controller-manager gave a new Namespace no ServiceAccount", controllersTimeout)
	} else if err == nil {
		t.namespaces.Insert(twin)
	}
	return err
}
