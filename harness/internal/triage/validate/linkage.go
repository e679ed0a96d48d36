package validate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

// MCM's defaults. Cluster API has none, so its Machines are held to these too.
const (
	creationTimeout = 20 * time.Minute
	drainTimeout    = 2 * time.Hour
)

type finding struct {
	state         State
	node, problem string
}

func found(state State, node, format string, args ...any) finding {
	return finding{state, node, fmt.Sprintf(format, args...)}
}

func (l *links) check(m *snapshot.Machine) finding {
	if m.Deleting() {
		return l.checkDeletion(m)
	}
	if l.elsewhere(m) {
		return found(Unchecked, m.Node, "it belongs to cluster %s, and the Nodes to another", m.Cluster)
	}
	if m.Node != snapshot.Identity(m.Node) {
		return found(Unchecked, "", "the name of its Node is blanked out")
	}
	node, clue := l.Node(m.Node), ""
	if node == nil {
		node, clue = l.candidate(m)
	}
	if node == nil {
		return l.checkWithoutNode(m)
	}
	if rivals := l.claims[node]; len(rivals) > 1 {
		rival := rivals[0]
		if rival == m {
			rival = rivals[1]
		}
		return found(DoubleClaim, node.Name, "Node %s is claimed by %d Machines, also by %s", node.Name, len(rivals), rival.Name)
	}
	if twins := l.byProviderID[m.ProviderID]; len(twins) > 1 {
		return found(DoubleClaim, node.Name, "Nodes %s and %s both have its provider ID %s", twins[0].Name, twins[1].Name, m.ProviderID)
	}
	if disagree(m, node) {
		return found(ProviderIDMismatch, node.Name, "provider IDs disagree: the Machine has %s, and Node %s has %s", m.ProviderID, node.Name, node.ProviderID)
	}
	if node.Name != m.Node {
		if !m.Whole && m.Node == "" {
			return found(Unchecked, node.Name, "Node %s %s, but the input does not show the link; give the whole Machine", node.Name, clue)
		}
		return found(NotLinked, node.Name, "Node %s exists and %s, but is not linked: %s", node.Name, clue, remedy(m, node))
	}
	return checkReadiness(m, node)
}

// remedy says what would link the two.
func remedy(m *snapshot.Machine, node *snapshot.Node) string {
	switch {
	case m.API == snapshot.MCM && m.Node == "":
		return fmt.Sprintf("the Machine needs the label node=%s", node.Name)
	case m.API == snapshot.MCM:
		return fmt.Sprintf("the Machine's label node says %s, and should say %s", m.Node, node.Name)
	case m.Node != "":
		return fmt.Sprintf("status.nodeRef names %s and is never moved, so the Machine has to be replaced", m.Node)
	case m.API == snapshot.OldClusterAPI || m.API == snapshot.OpenShift:
		if wanted := cmp.Or(m.Namespace, "default") + "/" + m.Name; node.MachineNames[m.API] != wanted {
			return fmt.Sprintf("status.nodeRef is not set; the Node needs the annotation %s/machine=%s", m.API, wanted)
		}
	case node.ProviderID == "" && node.Whole:
		return "status.nodeRef is not set; the Node needs spec.providerID" + strings.TrimRight(" "+m.ProviderID, " ") + ", from its kubelet or cloud controller"
	case m.ProviderID == "":
		return "status.nodeRef is not set; the Machine needs spec.providerID" + strings.TrimRight(" "+node.ProviderID, " ") + ", from its infrastructure provider"
	}
	return "status.nodeRef is not set, though all that it takes is there; check that the machine controller runs and reaches the Node's cluster"
}

func checkReadiness(m *snapshot.Machine, node *snapshot.Node) finding {
	ready := snapshot.ConditionOf(node.Conditions, "Ready")
	switch {
	case ready.Status == "True":
		return finding{state: Linked, node: node.Name}
	case stillJoining(m):
		return found(Joining, node.Name, "still joining: Node %s has registered, and is about to turn Ready", node.Name)
	case ready.Status == "":
		return found(NodeNotReady, node.Name, "Node %s is not Ready: it reports no Ready condition", node.Name)
	}
	return found(NodeNotReady, node.Name, "Node %s is not Ready: the condition is %s", node.Name, ready.Status)
}

func starting(m *snapshot.Machine) bool {
	switch m.Phase {
	case "Pending", "Provisioning", "Provisioned":
		return true
	case "":
		// MCM sets the label node a moment before the first phase.
		return m.Node == "" || m.API == snapshot.MCM && !m.Created.IsZero()
	}
	return false
}

func stillJoining(m *snapshot.Machine) bool {
	return starting(m) && m.Age <= cmp.Or(m.CreationTimeout, creationTimeout)
}

func (l *links) checkWithoutNode(m *snapshot.Machine) finding {
	refused := m.Phase == "CrashLoopBackOff" || m.Operation.State == "Failed" && m.Node == "" && m.ProviderID == "" && m.Operation.Type != "HealthCheck"
	// MCM names the Node before it exists. Cluster API does so only once it has seen it.
	hadNode := m.Node != "" && m.API != snapshot.MCM
	switch {
	case refused && !strings.Contains(m.Operation.Description, "failed to join"):
		return found(CreationFailed, m.Node, "creating its VM fails%s", l.cause(m))
	case m.API == snapshot.MCM && m.Phase == "Available":
		return finding{state: Linked}
	case stillJoining(m) && !hadNode && m.Age == 0:
		return found(Joining, m.Node, "still joining; the input does not show for how long")
	case stillJoining(m) && !hadNode:
		return found(Joining, m.Node, "still joining, %s after it was created", duration.HumanDuration(m.Age))
	case len(l.Nodes) == 0 && !l.Live:
		return found(Unchecked, m.Node, "the input holds no Nodes; add the output of: kubectl get nodes -o yaml")
	case l.Incomplete:
		return found(Unchecked, m.Node, "its Node is not in the input, but a part of the input is broken or cut off")
	case m.Node == "" && !m.Whole:
		return found(Unchecked, "", "the input does not show which Node it has; give the whole Machine")
	}
	hint := ""
	if len(l.Nodes) == 0 {
		hint = "; this cluster has no Nodes at all, so they may be in another"
	}
	switch {
	case m.Node != "" && !starting(m) || hadNode:
		return found(NodeMissing, m.Node, "Node %s is missing%s", m.Node, hint)
	case m.Age > 0:
		return found(NodeMissing, m.Node, "its Node is missing: none has joined in %s%s", duration.HumanDuration(m.Age), hint)
	}
	return found(NodeMissing, m.Node, "its Node is missing: none has its provider ID or its name%s", hint)
}

func (l *links) classify(m *snapshot.Machine) classify.Result {
	return l.Classify(m.Operation.Code, m.Operation.Description)
}

// cause gives the reason of a failed operation as the end of a sentence.
func (l *links) cause(m *snapshot.Machine) string {
	if result := l.classify(m); result.Category != "" {
		return fmt.Sprintf(" with %s (%s)", result.Category, result.Evidence)
	}
	if m.Operation.Description == "" {
		return ""
	}
	return fmt.Sprintf(": %.300s", l.Redact(m.Operation.Description))
}
