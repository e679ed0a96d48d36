package checks

import (
	"maps"
	"slices"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"

	"github.com/machinesim/machinesim/harness/drivertest/internal/trial"
	"github.com/machinesim/machinesim/internal/simulator/injection"
	"github.com/machinesim/machinesim/reports"
	"github.com/machinesim/machinesim/simulator/cloud"
	"github.com/machinesim/machinesim/simulator/fault"
)

func refusals() []Check {
	return []Check{{
		ID: "zone-exhausted", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "A zone without capacity gives ResourceExhausted, whether the cloud says so at once or late.",
		Consequence: "The Machine's errorCode does not show it, so the autoscaler waits for the creation timeout before it tries another zone.",
		Cases:       only(func(t *trial.Trial) { exhausted(t, fault.ZoneExhausted) }),
	}, {
		ID: "quota-exceeded", Severity: reports.SeverityWarn, NeedsCloud: true,
		Rule:        "An exceeded quota gives ResourceExhausted.",
		Consequence: "MCM retries at its usual pace, and the Machine's errorCode does not show the cause.",
		Cases:       only(func(t *trial.Trial) { exhausted(t, fault.QuotaExceeded) }),
	}, {
		ID: "capacity-returns", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "Once capacity returns, MCM's retry ends with one working VM.",
		Consequence: "What the failed attempt left blocks or is adopted by every later one, until the Machine times out.",
		Cases: []Case{
			{Name: "in the zone", Run: func(t *trial.Trial) { capacityReturns(t, fault.ZoneExhausted) }},
			{Name: "in the quota", Run: func(t *trial.Trial) { capacityReturns(t, fault.QuotaExceeded) }},
		},
	}, {
		ID: "credentials-rejected", Severity: reports.SeverityWarn, NeedsCloud: true,
		Rule:        "Expired credentials give Unauthenticated, and a missing permission gives PermissionDenied.",
		Consequence: "The Machine's errorCode blames the cloud or the driver for what only the account's owner can fix.",
		Cases: slices.Concat(
			forEachMethod("with expired credentials", refusedWith(fault.CredentialsExpired, codes.Unauthenticated)),
			forEachMethod("without permission", refusedWith(fault.PermissionDenied, codes.PermissionDenied))),
	}, {
		ID: "outage-not-absence", Severity: reports.SeverityFail, NeedsCloud: true,
		Rule:        "When the cloud does not answer, GetMachineStatus never says NotFound, ListMachines is never empty or partial, and DeleteMachine never claims success.",
		Consequence: "MCM makes a second VM, skips a drain, or drops a Machine whose VM lives on.",
		Cases:       outageNotAbsence(),
	}, {
		ID: "transient-errors", Severity: reports.SeverityWarn, NeedsCloud: true,
		Rule:        "Throttling and server errors give Unavailable, DeadlineExceeded, Aborted or Unknown, and never ResourceExhausted.",
		Consequence: "MCM waits 3 or 10 minutes for its next try instead of 5 seconds.",
		Cases: slices.Concat(
			forEachMethod("while throttled", transient(func(t *trial.Trial) { t.Inject(injection.Spec{Kind: fault.Throttled}) })),
			forEachMethod("in an outage", transient((*trial.Trial).Outage))),
	}}
}

func exhausted(t *trial.Trial, kind fault.Kind) {
	t.Inject(injection.Spec{Kind: kind})
	requireCode(t, t.MCM.Create(trial.NewMachine(machineName)), codes.ResourceExhausted)
}

func capacityReturns(t *trial.Trial, kind fault.Kind) {
	machine := trial.NewMachine(machineName)
	t.Inject(injection.Spec{Kind: kind})
	refusal := t.MCM.Provision(machine)
	t.Heal()
	t.WaitToRetry(refusal)
	requireProvisioned(t, machine)
	requireOneVM(t)
	t.Require(t.TheVM().State == cloud.Running, "the VM runs", "it is "+string(t.TheVM().State))
}

func refusedWith(kind fault.Kind, code codes.Code) func(*trial.Trial, method) {
	return func(t *trial.Trial, m method) {
		machine := t.MCM.Running(machineName)
		t.Inject(injection.Spec{Kind: kind})
		requireCode(t, implemented(t, m.call(t.MCM, machine)), code)
	}
}

func transient(stage func(*trial.Trial)) func(*trial.Trial, method) {
	return func(t *trial.Trial, m method) {
		machine := t.MCM.Running(machineName)
		stage(t)
		answer := implemented(t, m.call(t.MCM, machine))
		t.Require(answer.Transient(), m.name+" answers Unavailable, DeadlineExceeded, Aborted or Unknown", answer)
	}
}

// silence makes the cloud stop answering for the length of a call.
type silence func(call func() trial.Answer) trial.Answer

func outageNotAbsence() []Case {
	var cases []Case
	for _, subject := range []struct {
		name     string
		pageSize int
		judge    func(*trial.Trial, silence)
	}{
		{"GetMachineStatus by name", 0, func(t *trial.Trial, s silence) { statusInSilence(t, s, withoutProviderID) }},
		{"GetMachineStatus by ID", 0, func(t *trial.Trial, s silence) { statusInSilence(t, s, unchanged) }},
		{"ListMachines", 1, listInSilence},
		{"DeleteMachine by name", 0, func(t *trial.Trial, s silence) { deleteInSilence(t, s, withoutProviderID) }},
		{"DeleteMachine by ID", 0, func(t *trial.Trial, s silence) { deleteInSilence(t, s, unchanged) }},
	} {
		cases = append(cases, Case{Name: subject.name + " in an outage from", PageSize: subject.pageSize, Series: func(t *trial.Trial, n int) {
			subject.judge(t, func(call func() trial.Answer) trial.Answer {
				return interrupted(t, trial.Interruption{Request: n, Then: trial.RefuseAll}, call)
			})
		}})
		for _, kind := range []fault.Kind{fault.CredentialsExpired, fault.PermissionDenied, fault.Throttled} {
			cases = append(cases, Case{Name: subject.name + " under " + string(kind), Run: func(t *trial.Trial) {
				subject.judge(t, func(call func() trial.Answer) trial.Answer {
					t.Inject(injection.Spec{Kind: kind})
					return implemented(t, call())
				})
			}})
		}
	}
	return cases
}

func statusInSilence(t *trial.Trial, silent silence, asRequested func(*v1alpha1.Machine) *v1alpha1.Machine) {
	machine := t.MCM.Running(machineName)
	answer := silent(func() trial.Answer { return t.MCM.Status(asRequested(machine)) })
	t.Require(!answer.Is(codes.NotFound), "GetMachineStatus gives an error other than NotFound", answer)
}

func listInSilence(t *trial.Trial, silent silence) {
	whole := listOf(t.MCM.Running(machineName), t.MCM.Running(neighbourName))
	answer := silent(t.MCM.List)
	t.Require(!answer.OK() || maps.Equal(answer.Machines, whole), "ListMachines gives an error, or both VMs", answer)
}

func deleteInSilence(t *trial.Trial, silent silence, asRequested func(*v1alpha1.Machine) *v1alpha1.Machine) {
	machine := t.MCM.Running(machineName)
	answer := silent(func() trial.Answer { return t.MCM.Delete(asRequested(machine)) })
	if answer.Deleted() {
		gone := t.Eventually(func() bool { return len(t.VMIDs()) == 0 })
		t.Require(gone, "DeleteMachine gives an error other than NotFound, since the VM is still there", answer)
	}
}
