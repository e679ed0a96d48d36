package paste

import (
	"time"

	"github.com/machinesim/machinesim/harness/internal/triage/snapshot"
)

func (s *story) tellRefusedCreation() {
	s.name, s.rule = "creation-refused", "A refused creation shows in the status, is retried, and succeeds once the cloud allows it."
	s.assume("the cloud refuses every attempt until somebody removes the cause")
	if s.Operation.Mentions("Initialize VM Instance") || s.uninitialized() {
		s.name, s.seen = "initialization-fails", "initializing a machine's VM fails"
		s.step("inject: {fault: uninitialized}")
		s.step("create: {machine: worker-1}")
		s.shouldFollow()
		s.step("expect: {machine: worker-1, operation: Create, state: Failed, within: 2m}")
		s.step("heal: uninitialized")
		s.step("expect: {machine: worker-1, phase: Running, within: 15m}")
		s.step("expect: {cloud: {vms: 1}}")
		return
	}
	refused := s.readRefusal()
	s.seen = "creating a machine fails with " + refused.String()
	s.injectRefusal("create", refused)
	if s.teller == snapshot.PoolStatus || s.teller == snapshot.GardenerStatus {
		s.step("create: {pool: pool-a, replicas: 1}")
		s.shouldFollow()
		s.step("expect: {pool: pool-a, failedMachines: 1, errorCode: %s, %swithin: 2m}", refused.code, refused.facts())
		s.step("heal: call-error")
		s.step("expect: {pool: pool-a, ready: 1, failedMachines: 0, within: 15m}")
	} else {
		s.step("create: {machine: worker-1}")
		s.shouldFollow()
		s.step("expect: {machine: worker-1, phase: CrashLoopBackOff, errorCode: %s, %swithin: 2m}", refused.code, refused.facts())
		s.step("heal: call-error")
		s.step("expect: {machine: worker-1, phase: Running, within: 15m}")
	}
	s.step("expect: {cloud: {vms: 1}}")
}

func (s *story) tellFailedJoin() {
	s.name, s.rule = "never-joins", "A machine whose Node never comes fails at the creation timeout, and its pool replaces it."
	s.seen = "a machine whose Node has not joined"
	s.assume("its VM runs, and its Node would never have come")
	timeout := s.timeout("creationTimeout", s.CreationTimeout, 20*time.Minute)
	s.step("inject: {fault: never-join, times: 1}")
	s.step("create: {pool: pool-a, replicas: 1}")
	s.shouldFollow()
	s.step("expect: {machine: pool-a/0, phase: Pending, within: 1m}")
	s.step("expect: {machine: pool-a/0, phase: Pending, throughout: %s}", short(timeout-2*time.Minute))
	s.step("expect: {machine: pool-a/0, gone: true, within: 10m}")
	s.step("expect: {pool: pool-a, ready: 1, within: 5m}")
	s.step("expect: {cloud: {vms: 1}}")
}

func (s *story) tellUnhealthy() {
	s.name, s.rule = "unhealthy-machine", "A machine that stays unhealthy is replaced after the health timeout, and no sooner."
	s.seen = "a machine whose Node is unhealthy"
	s.give("pools: [{name: pool-a, replicas: 1}]")
	switch condition := s.sickness(); {
	case condition.Type != "" && condition.Status != "Unknown":
		s.seen += " (" + condition.Type + " is " + condition.Status + ")"
		s.step("inject: {fault: node-condition, machine: pool-a/0, type: %s, status: %s}", condition.Type, quote(condition.Status))
	case s.Operation.Mentions("went missing"):
		s.seen = "a machine whose Node is gone"
		s.assume("the VM was removed behind the controller's back")
		s.step("inject: {fault: vm-vanishes, machine: pool-a/0}")
	default:
		s.assume("its kubelet stopped reporting")
		s.step("inject: {fault: kubelet-stops, machine: pool-a/0}")
	}
	s.assume("healthTimeout is the default, 10m")
	s.shouldFollow()
	s.step("expect: {machine: pool-a/0, phase: Unknown, within: 2m}")
	s.step("expect: {machine: pool-a/0, phase: Unknown, throughout: 9m}")
	s.step("expect: {machine: pool-a/0, gone: true, within: 15m}")
	s.step("expect: {pool: pool-a, ready: 1, within: 5m}")
}

func (s *story) tellPlainCreation() {
	s.name, s.rule = "plain-creation", "A new machine gets one VM, and runs."
	s.seen = "a machine that shows no sign of trouble"
	if s.trouble == neverStarted {
		s.seen = "a machine without a status"
	}
	s.assume("no fault, since nothing in the paste points to one; add the one that you suspect as the first step")
	s.step("create: {machine: worker-1}")
	s.shouldFollow()
	s.step("expect: {machine: worker-1, phase: Running, within: 5m}")
	s.step("expect: {cloud: {vms: 1}}")
}
