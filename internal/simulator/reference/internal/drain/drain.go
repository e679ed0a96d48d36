// Package drain empties a Node. A drain never blocks: each call does what is due and says when to come back,
// so any number of them can wait without holding a worker.
// It imports kube, provider, loop and config.
package drain

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/machinesim/machinesim/internal/simulator/reference/internal/config"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/kube"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/loop"
	"github.com/machinesim/machinesim/internal/simulator/reference/internal/provider"
	"github.com/machinesim/machinesim/reports"
)

// Terms are what a drain's owner allows.
type Terms struct {
	Forced   bool
	Deadline time.Time
	// MaxRefusals is how often a budget may refuse a pod's eviction before the pod is deleted.
	MaxRefusals int
	// IgnoredBudgets is a list of namespace/name, with commas between.
	IgnoredBudgets string
}

// Excuse is a reason to drain by force.
type Excuse int

// The excuses.
const (
	NoExcuse Excuse = iota
	Forced
	TimedOut
	DeadNode
)

// Job is one drain. Losing it loses nothing but patience already spent.
type Job struct {
	Node  string
	Terms Terms
	// Confirm reads the terms from the server. They may have changed unseen, and a deleted pod stays deleted.
	Confirm func(context.Context) (Terms, error)

	pods map[types.UID]*attempts
	// podsCompleteAt is the latest time at which the cache is known to have held all of the Node's pods.
	podsCompleteAt time.Time
	announced      bool
	heldUntil      time.Time
	volumes        volumeState
}

// Progress is where a drain stands.
type Progress struct {
	Done bool
	// Again is when to come back at the latest.
	Again time.Time
	// Problem is why a pod cannot be evicted, if waiting will not help.
	Problem error
}

// Steps are the decisions and actions of a drain.
type Steps struct {
	// Movable says whether a pod has to leave.
	Movable func(*corev1.Pod) bool
	// Excuse says why the drain is forced, or else when it will be. The Node is nil if it is gone.
	Excuse func(Terms, *corev1.Node) (Excuse, time.Time)
	// Force and Persuade are the two ways to drain.
	Force    func(context.Context, *Job, Excuse) (Progress, error)
	Persuade func(context.Context, *Job) (Progress, error)
	Evict    func(context.Context, *corev1.Pod) error
	// Overdue is when a terminating pod is no longer waited for. The zero time means never.
	Overdue func(*corev1.Pod) time.Time
	// Overridden says whether all of a pod's budgets are to be ignored.
	Overridden    func(Terms, []*policyv1.PodDisruptionBudget) bool
	Misconfigured func(*policyv1.PodDisruptionBudget) bool
	// Attaches says whether a volume moves from VM to VM with its pod.
	Attaches func(context.Context, *corev1.PersistentVolume) bool
	// Detach deletes a Node's VolumeAttachments.
	Detach func(ctx context.Context, node string)
}

// Drainer runs drains.
type Drainer struct {
	Steps Steps
	// Wake asks for a Node's drain to be advanced.
	Wake func(node string)

	loop     *loop.Loop
	objects  *kube.Objects
	settings reports.Settings
	waits    config.Waits
	// origins maps a volume that is on its way to the Node that it left.
	origins map[string]string
}

// New returns a Drainer.
func New(l *loop.Loop, objects *kube.Objects, cloud *provider.Provider, settings reports.Settings, waits config.Waits) *Drainer {
	d := &Drainer{loop: l, objects: objects, settings: settings, waits: waits, origins: map[string]string{}}
	d.Steps = Steps{
		Movable: movable, Excuse: d.excuse, Force: d.force, Persuade: d.persuade, Evict: objects.Evict, Overdue: d.overdue,
		Overridden: overridden, Misconfigured: misconfigured, Attaches: cloud.OwnsVolume, Detach: d.detach,
	}
	return d
}

// Advance does what is due.
func (d *Drainer) Advance(ctx context.Context, job *Job) (Progress, error) {
	cordonErr := d.cordon(ctx, job)
	if d.loop.Now().Before(job.heldUntil) {
		return Progress{Again: job.heldUntil}, nil
	}
	excuse, forcedAt, err := d.confirmedExcuse(ctx, job)
	if err != nil {
		return Progress{}, err
	}
	if excuse != NoExcuse {
		// A forced drain goes on whatever the target cluster says.
		return d.Steps.Force(ctx, job, excuse)
	}
	if cordonErr != nil {
		return Progress{}, cordonErr
	}
	progress, err := d.Steps.Persuade(ctx, job)
	progress.Again = loop.Earliest(progress.Again, forcedAt)
	return progress, err
}

func (d *Drainer) confirmedExcuse(ctx context.Context, job *Job) (Excuse, time.Time, error) {
	excuse, forcedAt := d.Steps.Excuse(job.Terms, d.objects.Nodes.Cached(job.Node))
	if excuse == NoExcuse {
		return excuse, forcedAt, nil
	}
	terms, err := job.Confirm(ctx)
	if err != nil {
		return NoExcuse, time.Time{}, err
	}
	job.Terms = terms
	if excuse, _ = d.Steps.Excuse(terms, d.objects.Nodes.Cached(job.Node)); excuse == DeadNode {
		_, err = d.objects.Nodes.Read(ctx, job.Node)
	}
	excuse, forcedAt = d.Steps.Excuse(terms, d.objects.Nodes.Cached(job.Node))
	return excuse, forcedAt, err
}

func (d *Drainer) excuse(terms Terms, node *corev1.Node) (Excuse, time.Time) {
	now := d.loop.Now()
	switch dead := d.deadAt(node); {
	case terms.Forced:
		return Forced, time.Time{}
	case !now.Before(terms.Deadline):
		return TimedOut, time.Time{}
	case !dead.IsZero() && !now.Before(dead):
		return DeadNode, time.Time{}
	default:
		return NoExcuse, loop.Earliest(terms.Deadline, dead)
	}
}

// deadAt is when a Node will have been out of order for too long, or zero if it is in order.
func (d *Drainer) deadAt(node *corev1.Node) (at time.Time) {
	if node == nil {
		return at
	}
	for _, c := range node.Status.Conditions {
		broken := (c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue) ||
			(c.Type == "ReadonlyFilesystem" && c.Status != corev1.ConditionFalse)
		if broken && !c.LastTransitionTime.IsZero() {
			at = loop.Earliest(at, c.LastTransitionTime.Add(d.waits.DeadNode+d.waits.Tick))
		}
	}
	return at
}

// Pods returns the pods that have yet to leave a Node.
func (d *Drainer) Pods(node string) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, pod := range d.objects.PodsByNode.Find(node) {
		if d.Steps.Movable(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func movable(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return !mirror && kube.OwnerName(pod, "DaemonSet") == ""
}

// force frees the pods' names and their volumes, so that they can start elsewhere at once. What it cannot
// delete goes with the Node.
func (d *Drainer) force(ctx context.Context, job *Job, _ Excuse) (Progress, error) {
	var err error
	for _, pod := range d.Pods(job.Node) {
		if grace := pod.DeletionGracePeriodSeconds; err == nil && (grace == nil || *grace > 0) {
			if err = d.objects.Pods.DeleteNow(ctx, pod); isGone(err) {
				err = nil
			}
		}
	}
	d.Steps.Detach(ctx, job.Node)
	return Progress{Done: true}, nil
}

// ErrTermsChanged says that a pass must start again.
var ErrTermsChanged = errors.New("the terms of the drain have changed")
