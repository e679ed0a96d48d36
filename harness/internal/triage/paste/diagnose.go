package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/machinesim/machinesim/harness/classify"
	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

// trouble is what explains a machine's state. The earlier, the more a paste tells about it.
type trouble int

const (
	deletionOfUninitialized trouble = iota
	deletionRefused
	creationRefused
	drainWithoutNode
	deletionSuspended
	drainOfDeadNode
	drainBlocked
	evictionRefused
	volumeStuck
	podStuck
	joinFailed
	unhealthy
	unexplainedRefusal
	unexplainedDeletion
	neverStarted
	healthy
	// noTrouble is for an error that is not about a machine.
	noTrouble
)

// machineCase is one machine, with all that the paste says of it.
type machineCase struct {
	snapshot.Machine
	world   *snapshot.Snapshot
	origin  snapshot.Origin
	trouble trouble
	// teller is set if the error was found outside the Machine.
	teller snapshot.Teller
	// inferred says that the paste shows no Machine.
	inferred bool
}

// chooseCase picks the machine to draft for, and counts the others that are in trouble.
func chooseCase(world *snapshot.Snapshot, name string) (chosen *machineCase, others int) {
	troubled := map[string]bool{}
	for _, c := range gatherCases(world, name) {
		if c.trouble < healthy && c.Name != "" {
			troubled[c.Name] = true
		}
		if c.trouble != noTrouble && (chosen == nil || c.trouble < chosen.trouble) {
			chosen = c
		}
	}
	if chosen != nil {
		delete(troubled, chosen.Name)
		// An error that names no machine is most likely about the only one that is named.
		if chosen.Name == "" && len(troubled) == 1 {
			clear(troubled)
		}
	}
	return chosen, len(troubled)
}

func gatherCases(world *snapshot.Snapshot, name string) []*machineCase {
	var cases []*machineCase
	add := func(c machineCase) {
		c.world = world
		c.trouble = c.diagnose()
		cases = append(cases, &c)
	}
	byName := map[string]*snapshot.Machine{}
	for _, m := range world.Machines {
		if name == "" || m.Name == name {
			byName[snapshot.Identity(m.Name)] = m
			add(machineCase{Machine: *m, origin: m.Origin})
		}
	}
	failures := slices.DeleteFunc(slices.Clone(world.Failures), func(f snapshot.Failure) bool { return name != "" && f.Machine != name })
	for _, failure := range mostTellingFirst(failures) {
		c := machineCase{Machine: snapshot.Machine{Name: failure.Machine}, origin: failure.Origin, teller: failure.Teller, inferred: true}
		m := byName[failure.Machine]
		if failure.Machine == "" && len(world.Machines) == 1 {
			m = world.Machines[0]
		}
		if m != nil && (failure.Machine != "" || len(world.Machines) == 1) {
			// A Machine's own word outranks what was said of it, which may be stale.
			if m.Operation.State == "Failed" || m.Whole && m.Phase == "Running" && !m.Deleting() {
				continue
			}
			if m.Deleting() == (failure.Operation.Type == "Delete") || failure.Operation.Type == "" {
				c.Machine, c.inferred = *m, false
				failure.Operation.Type = cmp.Or(failure.Operation.Type, m.Operation.Type)
			}
		}
		c.Operation = failure.Operation
		add(c)
	}
	if len(world.Machines) > 0 || name != "" {
		return cases
	}
	for _, node := range world.Nodes {
		if sickness(node.Conditions).Type != "" {
			add(machineCase{Machine: snapshot.Machine{Phase: "Unknown", Node: node.Name, Conditions: node.Conditions}, origin: node.Origin, inferred: true})
		}
	}
	if budget := looseBudget(world); budget != nil {
		cases = append(cases, &machineCase{world: world, origin: budget.Origin, trouble: drainBlocked, inferred: true})
	}
	return cases
}

func (c *machineCase) diagnose() trouble {
	if c.Deleting() {
		return c.diagnoseDeletion()
	}
	operation := c.Operation
	switch {
	case operation.Mentions("failed to join"):
		return joinFailed
	case operation.Type == "HealthCheck" && operation.State != "Successful", operation.Mentions("is unhealthy", "is not healthy", "health checks failing"):
		return unhealthy
	case c.Phase == "Running" && c.teller == "":
	case c.refused():
		return creationRefused
	case operation.State == "Failed" && (c.teller == "" || c.teller == snapshot.PoolStatus || operation.Type == "Create" && c.Name != ""):
		return unexplainedRefusal
	case c.teller != "":
		return noTrouble
	}
	switch c.Phase {
	case "CrashLoopBackOff":
		return unexplainedRefusal
	case "Pending", "Provisioning", "Provisioned":
		return joinFailed
	case "Unknown", "Failed":
		return unhealthy
	case "":
		if operation.State == "Processing" {
			return joinFailed
		}
		if c.Node == "" && operation.State == "" {
			return neverStarted
		}
	}
	if c.sickness().Type != "" {
		return unhealthy
	}
	return healthy
}

func (c *machineCase) diagnoseDeletion() trouble {
	operation := c.Operation
	switch {
	case operation.Mentions("resource name may not be empty", `node ""`):
		return drainWithoutNode
	case c.Forced && !c.refused() && len(c.Holds) == 0:
		return unexplainedDeletion
	case operation.BlamesBudget():
		return drainBlocked
	case c.uninitialized():
		return deletionOfUninitialized
	case operation.State == "Failed" && operation.Mentions("error when evicting") && operation.Mentions("webhook", "forbidden", "internal error"):
		return evictionRefused
	case c.refused():
		return deletionRefused
	case len(c.Holds) > 0 || snapshot.ConditionOf(c.Conditions, "InstanceDeletionSuspended").Status == "True":
		return deletionSuspended
	case c.Whole && c.Node == "" && c.ProviderID != "" && c.Draining() && !slices.ContainsFunc(c.Conditions, isReadyCondition):
		return drainWithoutNode
	case c.Draining() && c.sickness().Type == "Ready":
		return drainOfDeadNode
	case c.Draining() && len(c.world.Blockades(c.Node)) > 0:
		return drainBlocked
	case operation.Mentions("volume attachment", "volumeattachment", "detach"):
		return volumeStuck
	case slices.ContainsFunc(c.world.PodsOn(c.Node), func(p *snapshot.Pod) bool { return p.Terminating && p.Finalizer }):
		return podStuck
	case operation.State == "Failed" && operation.Mentions("VM deletion failed"):
		return deletionRefused
	case c.teller != "" && c.Name == "" && !operation.Mentions("drain"):
		return noTrouble
	case c.Draining() && len(c.world.Machines) < 100 && !c.Whole && len(c.world.PodsOn(c.Node)) == 0 && looseBudget(c.world) != nil:
		return drainBlocked
	}
	return unexplainedDeletion
}

// isReadyCondition recognises the condition that MCM copies from a Node, which shows that there was one.
func isReadyCondition(c snapshot.Condition) bool { return c.Type == "Ready" && c.Status == "True" }

// refused says whether the last operation failed with an error of the driver's.
func (c *machineCase) refused() bool {
	operation := c.Operation
	if operation.State == "Successful" || operation.Code+operation.Description == "" || c.API == snapshot.MCM && operation.State == "Processing" {
		return false
	}
	if operation.Code != "" || strings.Contains(operation.Description, "code = [") || operation.Mentions("Cloud provider message") {
		return true
	}
	category := classify.Classify("", operation.Description).Category
	return category != "" && !operation.BlamesBudget()
}

func (c *machineCase) sickness() snapshot.Condition {
	if node := c.world.Node(c.Node); node != nil {
		return sickness(node.Conditions)
	}
	if c.API == snapshot.MCM || c.inferred {
		return sickness(c.Conditions)
	}
	return snapshot.Condition{}
}

// sickness finds the condition for which MCM, by default, calls a Node unhealthy.
func sickness(conditions []snapshot.Condition) snapshot.Condition {
	if ready := snapshot.ConditionOf(conditions, "Ready"); ready.Status == "False" || ready.Status == "Unknown" {
		return ready
	}
	for _, conditionType := range []string{"KernelDeadlock", "ReadonlyFilesystem", "DiskPressure", "NetworkUnavailable"} {
		if condition := snapshot.ConditionOf(conditions, conditionType); condition.Status == "True" {
			return condition
		}
	}
	return snapshot.Condition{}
}

// looseBudget finds a budget that allows no disruption, for a paste that does not show whose pods it covers.
func looseBudget(world *snapshot.Snapshot) *snapshot.Budget {
	for _, budget := range world.Budgets {
		if budget.Exhausted {
			return budget
		}
	}
	return nil
}

func (c *machineCase) uninitialized() bool {
	return c.Operation.Code == "Uninitialized" || c.Operation.Mentions("code = [Uninitialized]")
}
