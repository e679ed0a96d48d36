package checks

import (
	"fmt"
	"time"

	"github.com/machinesim/machinesim/harness/drivertest/internal/trial"
	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/fault"
)

const (
	// readLag outlasts MCM's short retry, and not its slower ones.
	readLag = 12 * time.Second
	// promptly leaves room for cleaning up after a cancellation, within a pod's default grace period.
	promptly = 30 * time.Second
)

func interruptions() []Check {
	return []Check{{
		ID: "lost-reply", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "When a write of CreateMachine takes effect but its reply is lost, MCM's retry ends with one VM.",
		Consequence: "The Machine has two VMs, and both may join the cluster.",
		Cases: []Case{
			{Name: "the reply is lost to", Series: func(t *trial.Trial, n int) { lostReply(t, n, trial.Recover) }},
			{Name: "an outage follows the lost reply to", Series: func(t *trial.Trial, n int) { lostReply(t, n, trial.RefuseAll) }},
		},
	}, {
		ID: "create-interrupted", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "Whichever request of CreateMachine fails, DeleteMachine then leaves nothing in the cloud.",
		Consequence: "Each failed creation leaks a VM, NIC or disk.",
		Cases:       forEachRequest(createInterrupted),
	}, {
		ID: "delete-interrupted", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "Whichever request of DeleteMachine fails, MCM's retry leaves nothing in the cloud.",
		Consequence: "MCM drops the Machine, and what the deletion missed stays for good.",
		Cases:       forEachRequest(deleteInterrupted),
	}, {
		ID: "cancellation", Severity: reports.SeverityWarn, NeedsCloud: true,
		Rule:        "CreateMachine returns promptly when its context is cancelled, even if the cloud hangs.",
		Consequence: "A hung call holds one of MCM's workers for good, and nothing can end it.",
		Cases:       []Case{{Name: "cancelled during", Series: cancellation}},
	}, {
		ID: "read-lag", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "A new VM that the cloud briefly does not show causes no second one.",
		Consequence: "When MCM repeats the creation, it finds no VM and makes another.",
		Cases:       only(laggingReads),
	}}
}

// forEachRequest fails a request both ways: with the cloud otherwise working, so that the driver can clean
// up, and with everything after it failing too.
func forEachRequest(run func(*trial.Trial, trial.Interruption)) []Case {
	return []Case{
		{Name: "the cloud keeps refusing", Series: func(t *trial.Trial, n int) {
			run(t, trial.Interruption{Request: n, Then: trial.RefuseRetries})
		}},
		{Name: "an outage from", Series: func(t *trial.Trial, n int) {
			run(t, trial.Interruption{Request: n, Then: trial.RefuseAll})
		}},
	}
}

// interrupted makes one call under an interruption, and ends the series if the call had too few requests to meet it.
func interrupted(t *trial.Trial, interruption trial.Interruption, call func() trial.Answer) trial.Answer {
	end := t.Interrupt(interruption)
	answer := call()
	struck := end()
	implemented(t, answer)
	if !struck {
		t.EndSeries()
	}
	return answer
}

func lostReply(t *trial.Trial, n int, then trial.Aftermath) {
	machine := trial.NewMachine(machineName)
	interruption := trial.Interruption{Request: n, WritesOnly: true, LoseReply: true, Then: then}
	answer := interrupted(t, interruption, func() trial.Answer { return t.MCM.Create(machine) })
	if !answer.OK() {
		t.WaitToRetry(answer)
		requireProvisioned(t, machine)
	}
	requireOneVM(t)
}

func createInterrupted(t *trial.Trial, interruption trial.Interruption) {
	machine := trial.NewMachine(machineName)
	answer := interrupted(t, interruption, func() trial.Answer { return t.MCM.Create(machine) })
	trial.Adopt(machine, answer)
	requireRemovedWholly(t, machine)
}

func deleteInterrupted(t *trial.Trial, interruption trial.Interruption) {
	machine := t.MCM.Running(machineName)
	answer := interrupted(t, interruption, func() trial.Answer { return t.MCM.Delete(machine) })
	if answer.Deleted() {
		requireEmptyCloud(t)
		return
	}
	t.WaitToRetry(answer)
	requireRemovedWholly(t, machine)
}

func cancellation(t *trial.Trial, n int) {
	outcome := t.CancelDuring(n, func(c trial.Caller) trial.Answer { return c.Create(trial.NewMachine(machineName)) })
	t.Require(outcome.GaveUp, "the driver gives up the request in flight", "it went on waiting for the cloud's reply")
	t.Require(outcome.Took <= promptly, fmt.Sprintf("CreateMachine returns within %s", promptly),
		fmt.Sprintf("it took %s: %s", outcome.Took.Round(time.Second), outcome.Answer))
}

func laggingReads(t *trial.Trial) {
	t.Inject(injection.Spec{Kind: fault.ReadLag, Delay: readLag})
	// The answer is not kept, as when MCM's update of the Machine meets a conflict.
	t.WaitToRetry(t.MCM.Provision(trial.NewMachine(machineName)))
	requireProvisioned(t, trial.NewMachine(machineName))
	t.Settle()
	requireOneVM(t)
}
