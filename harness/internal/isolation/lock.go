package isolation

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

// The lock is a Lease that keeps two runs out of one cluster. Nothing older than it is the run's.
const (
	lockName   = "machinesim"
	lockExpiry = 40 * time.Second
)

func (t *Tenant) locks() coordination.LeaseInterface {
	return t.typed.CoordinationV1().Leases(metav1.NamespaceDefault)
}

func (t *Tenant) findLock(ctx context.Context) error {
	lease, err := t.locks().Get(ctx, lockName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return fmt.Errorf("cannot reach the cluster: %w", err)
	case !writtenByRun(&lease.ObjectMeta) || lease.Spec.RenewTime == nil:
		return fmt.Errorf("refusing the cluster: it has a Lease default/%s that no run made", lockName)
	}
	t.lock = lease
	return nil
}

// Abandoned says whether a run was killed in the cluster. It is an error if one may still be there.
func (t *Tenant) Abandoned() (bool, error) {
	if t.lock != nil && time.Since(t.lock.Spec.RenewTime.Time) < lockExpiry {
		return false, fmt.Errorf("refusing the cluster: another run is using it, or was killed less than %s ago", lockExpiry)
	}
	return t.lock != nil, nil
}

// Lock takes over an abandoned lock with its age, or else makes one. It is renewed until the function is called.
func (t *Tenant) Lock(ctx context.Context) (stopRenewing func(), err error) {
	lease := newLease(lockName, rand.Text())
	// A request that is cut short may still take effect, and leave a lock that nobody knows of.
	ctx = context.WithoutCancel(ctx)
	if t.lock == nil {
		lease, err = t.locks().Create(ctx, lease, metav1.CreateOptions{})
	} else {
		lease.ObjectMeta = t.lock.ObjectMeta
		lease, err = t.locks().Update(ctx, lease, metav1.UpdateOptions{})
	}
	if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
		return nil, errors.New("refusing the cluster: another run is using it")
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock the cluster: %w", err)
	}
	t.lock = lease
	ctx, stopRenewing = context.WithCancel(ctx)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		renewal := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"renewTime":%q}}`, lease.UID, time.Now().UTC().Format(metav1.RFC3339Micro))
		// The next attempt comes long before the lock expires.
		_, _ = t.locks().Patch(ctx, lockName, types.MergePatchType, renewal, metav1.PatchOptions{})
	}, leaseRenewal)
	return stopRenewing, nil
}

// CheckLock says why the cluster no longer is this run's to use, or returns nil.
func (t *Tenant) CheckLock(ctx context.Context) error {
	lease, err := t.locks().Get(ctx, lockName, metav1.GetOptions{})
	if err == nil && lease.UID != t.lock.UID {
		return errors.New("another run has taken the cluster")
	}
	return err
}

// Unlock gives up the cluster, and with it every claim to what is still there.
func (t *Tenant) Unlock(ctx context.Context) error {
	err := t.locks().Delete(ctx, lockName, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(t.lock.UID))})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("cannot unlock the cluster: %w", err)
	}
	t.lock = nil
	return nil
}
