package drain

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const terminatingCondition corev1.NodeConditionType = "Terminating"

func (d *Drainer) cordon(ctx context.Context, job *Job) (err error) {
	node := d.objects.Nodes.Cached(job.Node)
	if node == nil {
		return nil
	}
	if !node.Spec.Unschedulable {
		node = node.DeepCopy()
		node.Spec.Unschedulable = true
		// Pods could arrive until now.
		job.podsCompleteAt = time.Time{}
		if node, err = d.objects.Nodes.Update(ctx, node); err != nil {
			return err
		}
		d.awaitOtherCordons(job)
	}
	if !job.announced {
		job.announced = true
		d.announce(ctx, node)
	}
	return nil
}

// awaitOtherCordons holds a drain back until the burst of work is over. When many machines go together, their
// pods would otherwise be moved again and again, each time to a Node that is next.
func (d *Drainer) awaitOtherCordons(job *Job) {
	job.heldUntil = d.loop.Now().Add(d.waits.Tick)
	d.loop.WhenIdle(func() {
		job.heldUntil = time.Time{}
		d.Wake(job.Node)
	})
}

// announce sets the condition by which MCM tells others that a Node is leaving. Nothing depends on it.
func (d *Drainer) announce(ctx context.Context, node *corev1.Node) {
	for _, c := range node.Status.Conditions {
		if c.Type == terminatingCondition {
			return
		}
	}
	node = node.DeepCopy()
	now := metav1.NewTime(d.loop.Now())
	node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
		Type: terminatingCondition, Status: corev1.ConditionTrue, Reason: "MachineDeleted",
		Message: "The Node's machine is being deleted.", LastHeartbeatTime: now, LastTransitionTime: now,
	})
	_, _ = d.objects.Nodes.UpdateStatus(ctx, node)
}
