package isolation

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const leaseRenewal = 5 * time.Second

// RenewLeases is the heartbeat of these Nodes, which must be the run's. It makes requests only for the leases that
// are due. They outlive their Nodes, so that a sweep still knows which Nodes were the run's.
func (t *Tenant) RenewLeases(ctx context.Context, nodes []string) error {
	leases := t.typed.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	for _, node := range nodes {
		var err error
		switch lease := t.heartbeats[node]; {
		case lease == nil:
			t.heartbeats[node], err = leases.Create(ctx, newLease(node, node), metav1.CreateOptions{})
		case time.Since(lease.Spec.RenewTime.Time) >= leaseRenewal:
			lease.Spec.RenewTime = new(metav1.NowMicro())
			t.heartbeats[node], err = leases.Update(ctx, lease, metav1.UpdateOptions{})
		}
		if err != nil {
			delete(t.heartbeats, node)
			return fmt.Errorf("cannot keep the Lease %s/%s: %w", corev1.NamespaceNodeLease, node, err)
		}
	}
	return nil
}

func newLease(name, holder string) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &holder, LeaseDurationSeconds: new(int32(40)), RenewTime: new(metav1.NowMicro())},
	}
}
