package defect

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/drain"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/loop"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/machine"
)

type forceStep = func(context.Context, *drain.Job, drain.Excuse) (drain.Progress, error)

// instead replaces the forced drain for one excuse.
func instead(c parts, when drain.Excuse, replacement func(context.Context, *drain.Job, forceStep) (drain.Progress, error)) {
	force := c.Drainer.Steps.Force
	c.Drainer.Steps.Force = func(ctx context.Context, job *drain.Job, excuse drain.Excuse) (drain.Progress, error) {
		if excuse == when {
			return replacement(ctx, job, force)
		}
		return force(ctx, job, excuse)
	}
}

func withTerms(c parts, change func(*machine.Machine, *drain.Terms)) {
	original := c.Machines.Steps.Terms
	c.Machines.Steps.Terms = func(m *machine.Machine) drain.Terms {
		terms := original(m)
		change(m, &terms)
		return terms
	}
}

func drainDefects() []Defect {
	return []Defect{
		{"drain-without-node", "Insists on draining a machine that has no Node.", drainWithoutNode},
		{"skips-drain", "Deletes a VM without draining its Node.", func(c parts) {
			c.Drainer.Steps.Persuade = func(context.Context, *drain.Job) (drain.Progress, error) { return drain.Progress{Done: true}, nil }
		}},
		{"ignores-budgets", "Deletes pods in place of evicting them.", func(c parts) { c.Drainer.Steps.Evict = c.Objects.Pods.Delete }},
		{"evicts-daemonsets", "Evicts DaemonSet and mirror pods too.", func(c parts) {
			c.Drainer.Steps.Movable = func(*corev1.Pod) bool { return true }
		}},
		{"force-honours-budgets", "Drains a machine with the label force-deletion like any other.", func(c parts) {
			withTerms(c, func(_ *machine.Machine, terms *drain.Terms) { terms.Forced = false })
		}},
		{"ignores-pool-force", "Heeds force-deletion on a Machine, but not on its pool.", func(c parts) {
			withTerms(c, func(m *machine.Machine, terms *drain.Terms) { terms.Forced = kube.Forced(m) })
		}},
		{"forces-on-any-label", "Forces a deletion whatever the value of the label force-deletion.", func(c parts) {
			withTerms(c, func(m *machine.Machine, terms *drain.Terms) {
				terms.Forced = terms.Forced || m.Labels[kube.ForceLabel] != ""
			})
		}},
		{"override-bypasses-all", "Bypasses every budget as soon as one is overridden.", func(c parts) {
			c.Drainer.Steps.Overridden = func(terms drain.Terms, _ []*policyv1.PodDisruptionBudget) bool { return terms.IgnoredBudgets != "" }
		}},
		{"drain-timeout-starts-early", "Counts the drain timeout from before the deletion, so that an old machine is drained by force.", func(c parts) {
			withTerms(c, func(m *machine.Machine, terms *drain.Terms) {
				if !m.CreationTimestamp.IsZero() {
					terms.Deadline = terms.Deadline.Add(m.CreationTimestamp.Sub(m.DeletionTimestamp.Time))
				}
			})
		}},
		{"blames-sound-budget", "Calls a budget misconfigured in the moment after it has let a pod go.", func(c parts) {
			misconfigured := c.Drainer.Steps.Misconfigured
			c.Drainer.Steps.Misconfigured = func(budget *policyv1.PodDisruptionBudget) bool {
				budget = budget.DeepCopy()
				budget.Status.DisruptedPods = nil
				return misconfigured(budget)
			}
		}},
		{"skips-dead-node-drain", "Leaves the pods and volumes of a dead Node to Kubernetes.", func(c parts) {
			instead(c, drain.DeadNode, func(context.Context, *drain.Job, forceStep) (drain.Progress, error) {
				return drain.Progress{Done: true}, nil
			})
		}},
		{"waits-for-dead-node-volumes", "Gives up on a dead Node's pods, and then waits for their volumes to detach.", func(c parts) {
			instead(c, drain.DeadNode, func(_ context.Context, job *drain.Job, _ forceStep) (drain.Progress, error) {
				return drain.Progress{Done: c.Objects.AttachmentsByNode.Count(job.Node) == 0}, nil
			})
		}},
		{"waits-for-finalizer-pods", "Waits for a terminating pod for as long as it exists, past the drain timeout too.", func(c parts) {
			c.Drainer.Steps.Overdue = func(*corev1.Pod) time.Time { return time.Time{} }
			instead(c, drain.TimedOut, func(ctx context.Context, job *drain.Job, force forceStep) (drain.Progress, error) {
				_, err := force(ctx, job, drain.TimedOut)
				return drain.Progress{Done: len(c.Drainer.Pods(job.Node)) == 0}, err
			})
		}},
		{"waits-for-nfs", "Waits for every volume to be attached elsewhere, even one that never is attached.", func(c parts) {
			c.Drainer.Steps.Attaches = func(context.Context, *corev1.PersistentVolume) bool { return true }
		}},
		{"force-leaves-attachments", "Leaves a Node's VolumeAttachments behind in a forced drain.", func(c parts) {
			c.Drainer.Steps.Detach = func(context.Context, string) {}
		}},
		{"drains-starve-creation", "Has one set of workers for everything, and a drain holds its worker while it waits.", drainsStarveCreation},
	}
}

func drainWithoutNode(c parts) {
	readNode := c.Machines.Steps.ReadNode
	c.Machines.Steps.ReadNode = func(ctx context.Context, m *machine.Machine) (*corev1.Node, error) {
		node, err := readNode(ctx, m)
		// A machine that has had a Node has its conditions.
		terms := c.Machines.Steps.Terms(m)
		if err != nil || node != nil || len(m.Status.Conditions) > 0 || terms.Forced || !c.Loop.Now().Before(terms.Deadline) {
			return node, err
		}
		_, err = c.Objects.Nodes.Read(ctx, "")
		return nil, fmt.Errorf("cannot drain node %q: %w", "", err)
	}
}

func drainsStarveCreation(c parts) {
	c.Machines.Steps.Lane = func(string) loop.Lane { return 0 }
	advance := c.Machines.Steps.Drain
	c.Machines.Steps.Drain = func(ctx context.Context, job *drain.Job) (drain.Progress, error) {
		for {
			if progress, err := advance(ctx, job); err != nil || progress.Done {
				return progress, err
			}
			c.Loop.Sleep(c.Waits.Short)
		}
	}
}
