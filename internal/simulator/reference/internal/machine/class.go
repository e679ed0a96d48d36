package machine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	corev1 "k8s.io/api/core/v1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
)

// errClassUnguarded means: wait until the class has its finalizer, or the VM could outlive the means to delete it.
var errClassUnguarded = errors.New("the class has no finalizer yet")

// secretNames lists a class's Secrets. On a clash the later one wins.
func secretNames(class *v1alpha1.MachineClass) []string {
	var names []string
	if class != nil {
		for _, ref := range []*corev1.SecretReference{class.SecretRef, class.CredentialsSecretRef} {
			if ref != nil {
				names = append(names, ref.Name)
			}
		}
	}
	return names
}

func unusable(format string, args ...any) error {
	return &provider.Failure{Code: codes.FailedPrecondition, Err: fmt.Errorf(format, args...)}
}

// Account puts a class together with its Secrets. Its errors are Failures.
func (c *Controller) Account(className string) (provider.Account, error) {
	class := c.objects.Classes.Cached(className)
	if class == nil {
		return provider.Account{}, unusable("there is no MachineClass %q", className)
	}
	merged := &corev1.Secret{Data: map[string][]byte{}}
	for _, name := range secretNames(class) {
		secret := c.objects.Secrets.Cached(name)
		if secret == nil {
			return provider.Account{}, unusable("there is no Secret %q, which MachineClass %q refers to", name, className)
		}
		maps.Copy(merged.Data, secret.Data)
	}
	return provider.Account{Class: class, Secret: merged}, nil
}

// readAccount is Account, but asks the server before it calls anything missing.
func (c *Controller) readAccount(ctx context.Context, className string) (provider.Account, error) {
	if account, err := c.Account(className); err == nil || className == "" {
		return account, err
	}
	class, err := c.objects.Classes.Read(ctx, className)
	for _, name := range secretNames(class) {
		if err == nil && name != "" {
			_, err = c.objects.Secrets.Read(ctx, name)
		}
	}
	if err != nil {
		return provider.Account{}, err
	}
	return c.Account(className)
}

func (c *Controller) guardedAccount(ctx context.Context, m *Machine) (provider.Account, error) {
	account, err := c.readAccount(ctx, m.Spec.Class.Name)
	switch class := account.Class; {
	case err != nil:
		return account, err
	case slices.Contains(class.Finalizers, kube.Finalizer) && !c.releasing[class.Name]:
		return account, nil
	case class.DeletionTimestamp != nil:
		return account, unusable("MachineClass %q is being deleted", class.Name)
	default:
		c.classes.Add(class.Name)
		return account, errClassUnguarded
	}
}

func (c *Controller) classInUse(name string) bool {
	if c.objects.MachinesByClass.Count(name) > 0 {
		return true
	}
	for _, o := range c.orphans {
		if o.stub.Spec.Class.Name == name {
			return true
		}
	}
	for _, machines := range c.departed {
		if slices.ContainsFunc(machines, func(m *Machine) bool { return m.Spec.Class.Name == name }) {
			return true
		}
	}
	return false
}

// guardClass keeps a finalizer on a class for as long as anything needs it.
func (c *Controller) guardClass(ctx context.Context, name string) (time.Time, error) {
	class := c.objects.Classes.Cached(name)
	if class == nil {
		return never, nil
	}
	if class.DeletionTimestamp != nil && !c.classInUse(name) {
		if err := c.objects.Machines.EnsureCurrent(ctx); err != nil {
			return never, err
		}
	}
	if !c.classInUse(name) {
		c.releasing[name] = true
		err := c.objects.Classes.RemoveFinalizer(ctx, class, kube.Finalizer)
		delete(c.releasing, name)
		c.wake(c.objects.MachinesByClass.Find(name))
		return never, err
	}
	if class.DeletionTimestamp != nil {
		return never, nil
	}
	_, err := c.objects.Classes.AddFinalizer(ctx, class, kube.Finalizer)
	return never, err
}

func (c *Controller) classesUsing(secret string) []*v1alpha1.MachineClass {
	return slices.DeleteFunc(c.objects.Classes.All(), func(class *v1alpha1.MachineClass) bool {
		return !slices.Contains(secretNames(class), secret)
	})
}

// guardSecret keeps a finalizer on a Secret for as long as a class refers to it.
func (c *Controller) guardSecret(ctx context.Context, name string) (time.Time, error) {
	secret := c.objects.Secrets.Cached(name)
	if secret == nil {
		return never, nil
	}
	if secret.DeletionTimestamp != nil && len(c.classesUsing(name)) == 0 {
		if err := c.objects.Classes.EnsureCurrent(ctx); err != nil {
			return never, err
		}
	}
	if len(c.classesUsing(name)) == 0 {
		return never, c.objects.Secrets.RemoveFinalizer(ctx, secret, kube.SecretFinalizer)
	}
	if secret.DeletionTimestamp != nil {
		return never, nil
	}
	_, err := c.objects.Secrets.AddFinalizer(ctx, secret, kube.SecretFinalizer)
	return never, err
}
