package state

import "github.com/machinesim/machinesim/reports"

// classes are as the operator left them. One that is being deleted counts as gone.
type classes struct {
	byName  map[string]reports.ClassState
	secrets map[string]bool
}

func newClasses() classes {
	return classes{byName: map[string]reports.ClassState{}, secrets: map[string]bool{}}
}

func (s *State) applyClass(next reports.ClassState, actor reports.Actor) {
	if actor != reports.ActorSubject {
		s.byName[next.Name] = next
	}
}

// trackSecret goes by requests, since the record keeps nothing else of a Secret.
func (s *State) trackSecret(entry reports.Entry) {
	r := entry.Request
	if entry.Actor != reports.ActorSubject && r.Resource == "secrets" && r.Succeeded() && (r.Verb == "create" || r.Verb == "delete") {
		s.secrets[Key(r.Namespace, r.Name)] = r.Verb == "create"
	}
}

// Class is the zero value for one that never was.
func (s *State) Class(name string) reports.ClassState { return s.byName[name] }

// ClassIsUsable says whether a class and its Secret are there.
func (s *State) ClassIsUsable(name string) bool {
	class, known := s.byName[name]
	return known && !class.Deleting && !class.Gone && s.secrets[Key(class.SecretNamespace, class.Secret)]
}
