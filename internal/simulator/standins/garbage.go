package standins

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func (s *StandIns) wakeCollector(identity string, before, after object) {
	if before != nil {
		for _, owner := range before.GetOwnerReferences() {
			if o := s.view.objects[s.view.identities[owner.UID]]; o != nil && o.GetDeletionTimestamp() != nil {
				s.agenda.add(collectGarbage, s.view.identities[owner.UID])
			}
		}
	}
	if after == nil {
		s.view.deleted[before.GetUID()] = true
		s.agenda.addAll(collectGarbage, s.view.dependents[string(before.GetUID())])
		return
	}
	if after.GetDeletionTimestamp() != nil {
		s.agenda.addAll(collectGarbage, s.view.dependents[string(after.GetUID())])
	}
	if after.GetDeletionTimestamp() != nil || len(after.GetOwnerReferences()) > 0 {
		s.agenda.add(collectGarbage, identity)
	}
}

// collectGarbage follows the three propagation policies. It knows an owner to be gone only if it saw it go.
func (s *StandIns) collectGarbage(identity string) write {
	o := s.view.objects[identity]
	if o == nil {
		return nil
	}
	owners := o.GetOwnerReferences()
	if kept := slices.DeleteFunc(slices.Clone(owners), s.ownerAwaits(metav1.FinalizerOrphanDependents)); len(kept) < len(owners) {
		return s.setMetadata(o, "ownerReferences", kept)
	}
	if o.GetDeletionTimestamp() != nil {
		return s.finishPropagation(o)
	}
	inForeground := s.ownerAwaits(metav1.FinalizerDeleteDependents)
	solid := slices.DeleteFunc(slices.Clone(owners), func(owner metav1.OwnerReference) bool {
		return s.view.deleted[owner.UID] || inForeground(owner)
	})
	switch {
	case len(solid) == len(owners):
		return nil
	case len(solid) > 0:
		return s.setMetadata(o, "ownerReferences", solid)
	case slices.ContainsFunc(owners, inForeground) && len(s.view.dependents[string(o.GetUID())]) > 0:
		return s.removeWith(o, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationForeground)})
	}
	return s.remove(o)
}

func (s *StandIns) ownerAwaits(finalizer string) func(metav1.OwnerReference) bool {
	return func(reference metav1.OwnerReference) bool {
		owner := s.view.objects[s.view.identities[reference.UID]]
		return owner != nil && owner.GetDeletionTimestamp() != nil && slices.Contains(owner.GetFinalizers(), finalizer)
	}
}

func (s *StandIns) finishPropagation(owner object) write {
	dependents := s.view.dependents[string(owner.GetUID())]
	if send := s.dropFinalizer(owner, metav1.FinalizerOrphanDependents); send != nil && len(dependents) == 0 {
		return send
	}
	send := s.dropFinalizer(owner, metav1.FinalizerDeleteDependents)
	if send == nil {
		return nil
	}
	for identity := range dependents {
		for _, reference := range s.view.objects[identity].GetOwnerReferences() {
			if reference.UID == owner.GetUID() && ptr.Deref(reference.BlockOwnerDeletion, false) {
				return nil
			}
		}
	}
	return send
}
