package drain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/loop"
)

// attempts is the history of one pod's eviction.
type attempts struct {
	refusals int
	next     time.Time
	// terms are those of the last attempt. New ones earn a new attempt at once.
	terms          Terms
	budgetsChecked time.Time
	problem        error
	// acceptedAt is when the pod was told to go, and seen says that the watch has shown it since.
	acceptedAt time.Time
	seen       bool
}

func (job *Job) attempts(pod *corev1.Pod) *attempts {
	if job.pods == nil {
		job.pods = map[types.UID]*attempts{}
	}
	if job.pods[pod.UID] == nil {
		job.pods[pod.UID] = &attempts{}
	}
	return job.pods[pod.UID]
}

func (d *Drainer) persuade(ctx context.Context, job *Job) (Progress, error) {
	progress, err := d.removePods(ctx, job)
	if err != nil || !progress.Done {
		return progress, err
	}
	if now := d.loop.Now(); now.Sub(job.podsCompleteAt) > d.waits.PodsCurrent {
		if err := d.objects.Pods.RefreshField(ctx, d.objects.PodsByNode, "spec.nodeName", job.Node); err != nil {
			return Progress{}, err
		}
		job.podsCompleteAt = now
		if progress, err = d.removePods(ctx, job); err != nil || !progress.Done {
			return progress, err
		}
	}
	return d.awaitDetachment(ctx, job)
}

// removePods evicts pods without volumes all at once, and the others one at a time.
func (d *Drainer) removePods(ctx context.Context, job *Job) (Progress, error) {
	pods := d.Pods(job.Node)
	job.noteEchoes(pods)
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Compare(ptr.Deref(b.Spec.Priority, 0), ptr.Deref(a.Spec.Priority, 0))
	})
	progress := Progress{Done: true}
	wait := func(until time.Time) { progress.Done, progress.Again = false, loop.Earliest(progress.Again, until) }
	handover := d.handoverEnds(job)
	for _, pod := range pods {
		history := job.attempts(pod)
		if pod.DeletionTimestamp == nil && history.acceptedAt.IsZero() {
			if len(claims(pod)) > 0 && !handover.IsZero() {
				wait(handover)
				continue
			}
			if err := d.removePod(ctx, job, pod, history); err != nil {
				return Progress{}, err
			}
			handover = d.handoverEnds(job)
		}
		switch {
		case pod.DeletionTimestamp != nil:
			if overdue := d.Steps.Overdue(pod); overdue.IsZero() || overdue.After(d.loop.Now()) {
				wait(overdue)
			}
		case history.acceptedAt.IsZero():
			wait(history.next)
			progress.Problem = cmp.Or(progress.Problem, history.problem)
		default:
			again, err := d.awaitEcho(ctx, pod, history)
			if err != nil {
				return Progress{}, err
			}
			wait(again)
		}
	}
	return progress, nil
}

// noteEchoes spares the drain a list of pods: a watch that has shown the effect of an eviction has also shown
// every pod that came before it.
func (job *Job) noteEchoes(pods []*corev1.Pod) {
	untouched := map[types.UID]bool{}
	for _, pod := range pods {
		untouched[pod.UID] = pod.DeletionTimestamp == nil
	}
	for uid, history := range job.pods {
		if !history.seen && !history.acceptedAt.IsZero() && !untouched[uid] {
			history.seen = true
			if history.acceptedAt.After(job.podsCompleteAt) {
				job.podsCompleteAt = history.acceptedAt
			}
		}
	}
}

// awaitEcho gives the watch time to show an eviction, and then asks the server.
func (d *Drainer) awaitEcho(ctx context.Context, pod *corev1.Pod, history *attempts) (time.Time, error) {
	if d.loop.Now().Before(history.next) {
		return history.next, nil
	}
	history.seen, history.next = true, d.loop.Now().Add(d.waits.Eviction)
	_, err := d.objects.Pods.Read(ctx, d.objects.Pods.Key(pod))
	return history.next, err
}

// overdue lets a finalizer that nobody removes hold its pod, but not the machine. A Node that is out of order
// is waited for until it counts as dead: its pods may still be running.
func (d *Drainer) overdue(pod *corev1.Pod) time.Time {
	node := d.objects.Nodes.Cached(pod.Spec.NodeName)
	switch {
	case node == nil:
		return d.loop.Now()
	case !d.deadAt(node).IsZero():
		return time.Time{}
	default:
		return pod.DeletionTimestamp.Add(d.waits.PodOverdue)
	}
}

// removePod makes one attempt, if one is due.
func (d *Drainer) removePod(ctx context.Context, job *Job, pod *corev1.Pod, history *attempts) error {
	now := d.loop.Now()
	if now.Before(history.next) && history.terms == job.Terms {
		return nil
	}
	volumes, err := d.volumesOf(ctx, job, pod)
	if err != nil {
		return err
	}
	history.next, history.terms = now.Add(d.waits.Eviction), job.Terms
	bypass := history.refusals >= job.Terms.MaxRefusals
	if !bypass {
		switch err := d.Steps.Evict(ctx, pod); {
		case err == nil:
			history.acceptedAt = now
		case isGone(err):
			return nil
		default:
			if bypass, err = d.refused(ctx, job, pod, history, err); err != nil || !bypass {
				return err
			}
		}
	}
	if bypass {
		if err := d.bypassBudgets(ctx, job, pod); err != nil {
			return err
		}
		// The reply, not the watch, shows this deletion.
		history.acceptedAt, history.seen = now, true
	}
	d.beginHandover(job, pod, volumes)
	return nil
}

func isGone(err error) bool { return apierrors.IsNotFound(err) || apierrors.IsConflict(err) }

// refused notes why an eviction failed, and says whether the pod's budgets may be bypassed.
func (d *Drainer) refused(ctx context.Context, job *Job, pod *corev1.Pod, history *attempts, refusal error) (bool, error) {
	byBudget := apierrors.IsTooManyRequests(refusal) && apierrors.HasStatusCause(refusal, policyv1.DisruptionBudgetCause)
	if byBudget {
		history.refusals++
	} else {
		history.problem = fmt.Errorf("evicting pod %s/%s: %w", pod.Namespace, pod.Name, refusal)
		history.budgetsChecked = time.Time{}
	}
	now := d.loop.Now()
	if job.Terms.IgnoredBudgets == "" && (!byBudget || now.Sub(history.budgetsChecked) < d.waits.BudgetCheck) {
		return false, nil
	}
	budgets, err := d.budgetsOf(ctx, pod)
	if err != nil {
		return false, err
	}
	if byBudget {
		history.budgetsChecked, history.problem = now, nil
		if i := slices.IndexFunc(budgets, d.Steps.Misconfigured); i >= 0 {
			// Gardener recognises these words as a configuration problem.
			history.problem = fmt.Errorf("pod disruption budget %s/%s is misconfigured and requires zero voluntary evictions",
				budgets[i].Namespace, budgets[i].Name)
		}
	}
	return d.Steps.Overridden(job.Terms, budgets), nil
}

func (d *Drainer) bypassBudgets(ctx context.Context, job *Job, pod *corev1.Pod) error {
	terms, err := job.Confirm(ctx)
	if err != nil {
		return err
	}
	if terms != job.Terms {
		return ErrTermsChanged
	}
	if err := d.objects.Pods.Delete(ctx, pod); !isGone(err) {
		return err
	}
	return nil
}

func (d *Drainer) budgetsOf(ctx context.Context, pod *corev1.Pod) ([]*policyv1.PodDisruptionBudget, error) {
	budgets, err := d.objects.Budgets.ReadNamespace(ctx, pod.Namespace)
	return slices.DeleteFunc(budgets, func(budget *policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	}), err
}

func overridden(terms Terms, budgets []*policyv1.PodDisruptionBudget) bool {
	ignored := strings.Fields(strings.ReplaceAll(terms.IgnoredBudgets, ",", " "))
	for _, budget := range budgets {
		if !slices.Contains(ignored, budget.Namespace+"/"+budget.Name) {
			return false
		}
	}
	return len(budgets) > 0
}

// misconfigured says that a budget refuses although all its pods are well. One that has just let a pod go looks
// the same until its status catches up, but for disruptedPods.
func misconfigured(budget *policyv1.PodDisruptionBudget) bool {
	s := budget.Status
	return s.ObservedGeneration == budget.Generation && s.ExpectedPods > 0 && s.CurrentHealthy >= s.ExpectedPods &&
		s.DisruptionsAllowed == 0 && len(s.DisruptedPods) == 0
}
