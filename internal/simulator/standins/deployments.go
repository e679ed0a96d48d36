package standins

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

func replicas(specified *int32) int { return int(ptr.Deref(specified, 1)) }

func controlledBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
}

// rollDeployment keeps a ReplicaSet for the current template, and moves the replicas to it as the strategy allows.
func (s *StandIns) rollDeployment(key string) write {
	deployment := s.view.deployments[key]
	if deployment == nil || deployment.DeletionTimestamp != nil {
		return nil
	}
	var current *appsv1.ReplicaSet
	var old []*appsv1.ReplicaSet
	oldReplicas, oldPods := 0, 0
	for _, identity := range s.view.dependents[string(deployment.UID)].sorted() {
		replicaSet, ok := s.view.objects[identity].(*appsv1.ReplicaSet)
		if ok && hasTemplate(replicaSet, deployment) {
			current = replicaSet
		} else if ok {
			old = append(old, replicaSet)
			oldReplicas += replicas(replicaSet.Spec.Replicas)
			oldPods += len(s.view.podsOfController[string(replicaSet.UID)])
		}
	}
	if deployment.Spec.Paused && (current == nil || oldReplicas > 0) {
		return nil
	}

	wanted := replicas(deployment.Spec.Replicas)
	room, floor := wanted, 0
	if rolling := deployment.Spec.Strategy.RollingUpdate; rolling != nil {
		surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, wanted, true)
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, wanted, false)
		if surge == 0 && unavailable == 0 {
			unavailable = 1
		}
		room, floor = max(0, min(wanted, wanted+surge-oldReplicas)), wanted-unavailable
	} else if oldPods > 0 {
		room = 0
	}
	if current == nil {
		return s.create(newReplicaSet(deployment, room))
	}
	if has := replicas(current.Spec.Replicas); has < room || has > wanted {
		return s.resize(current, room)
	}
	if oldReplicas == 0 {
		return nil
	}
	spare := oldReplicas + s.healthyPods(current) - floor
	for _, replicaSet := range old {
		if has := replicas(replicaSet.Spec.Replicas); has > 0 && spare > 0 {
			return s.resize(replicaSet, max(0, has-spare))
		}
	}
	return nil
}

func (s *StandIns) healthyPods(replicaSet *appsv1.ReplicaSet) int {
	pods := s.view.podsIn(s.view.podsOfController[string(replicaSet.UID)])
	return len(slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !podHealthy(pod) }))
}

func (s *StandIns) resize(replicaSet *appsv1.ReplicaSet, size int) write {
	replicaSet = replicaSet.DeepCopy()
	replicaSet.Spec.Replicas = ptr.To(int32(size))
	return s.update(replicaSet)
}

func hasTemplate(replicaSet *appsv1.ReplicaSet, deployment *appsv1.Deployment) bool {
	own, wanted := replicaSet.Spec.Template, deployment.Spec.Template
	wanted.Labels = labels.Merge(wanted.Labels, labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: own.Labels[appsv1.DefaultDeploymentUniqueLabelKey]})
	return equality.Semantic.DeepEqual(own, wanted)
}

func newReplicaSet(deployment *appsv1.Deployment, size int) *appsv1.ReplicaSet {
	template, _ := json.Marshal(deployment.Spec.Template)
	hash := fmt.Sprintf("%.4x", sha256.Sum256(template))
	spec := deployment.Spec.DeepCopy()
	hashLabel := labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	spec.Template.Labels = labels.Merge(spec.Template.Labels, hashLabel)
	spec.Selector.MatchLabels = labels.Merge(spec.Selector.MatchLabels, hashLabel)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprintf("%.244s-%s", deployment.Name, hash), Namespace: deployment.Namespace,
			Labels: spec.Template.Labels, OwnerReferences: controlledBy(deployment, "Deployment"),
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: ptr.To(int32(size)), Selector: spec.Selector, Template: spec.Template},
	}
}

// scaleReplicaSet replaces a pod as soon as it is terminating, and gives up first those that are least far along.
func (s *StandIns) scaleReplicaSet(key string) write {
	replicaSet := s.view.replicaSets[key]
	if replicaSet == nil || replicaSet.DeletionTimestamp != nil {
		return nil
	}
	active := s.view.activeOfController[string(replicaSet.UID)]
	switch wanted := replicas(replicaSet.Spec.Replicas); {
	case len(active) < wanted:
		return s.create(newPod(s.podName(replicaSet), replicaSet, "ReplicaSet", &replicaSet.Spec.Template))
	case len(active) > wanted:
		return s.remove(slices.MinFunc(s.view.podsIn(active), func(a, b *corev1.Pod) int {
			return cmp.Or(cmp.Compare(progress(a), progress(b)),
				cmp.Compare(len(s.view.podsOnNode[b.Spec.NodeName]), len(s.view.podsOnNode[a.Spec.NodeName])), cmp.Compare(a.Name, b.Name))
		}))
	}
	return nil
}

func progress(pod *corev1.Pod) int {
	switch {
	case pod.Spec.NodeName == "":
		return 0
	case pod.Status.Phase != corev1.PodRunning:
		return 1
	case !podHealthy(pod):
		return 2
	}
	return 3
}

// podName draws a name as the API server's generateName would, but from the seed.
func (s *StandIns) podName(owner metav1.Object) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	name := fmt.Appendf(nil, "%.57s-", owner.GetName())
	for range 5 {
		name = append(name, alphabet[s.random.IntN(len(alphabet))])
	}
	if s.view.pods[keyIn(owner.GetNamespace(), string(name))] != nil {
		return s.podName(owner)
	}
	return string(name)
}

func newPod(name string, owner metav1.Object, ownerKind string, template *corev1.PodTemplateSpec) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: owner.GetNamespace(), OwnerReferences: controlledBy(owner, ownerKind),
			Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
		},
		Spec: template.Spec,
	}
}
