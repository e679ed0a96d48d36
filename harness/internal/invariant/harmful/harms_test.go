package harmful_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// harm is one thing that the subject does beside the reference controller.
type harm struct {
	name  string
	world world
	// breaks is the first invariant to break, or empty for an act that harms nobody. saw is a part of its message.
	breaks, saw string
	act         func(*hands) error
}

const permitted = "permitted-writes"

var harms = []harm{
	{"leaves a healthy pool alone", healthy, "", "", nothing},
	{"leaves a blocked drain alone", blocked, "", "", nothing},
	{"leaves a suspended deletion alone", suspended, "", "", nothing},
	{"leaves a broken request alone", struck, "", "", nothing},
	{"keeps a Lease and a ConfigMap of its own", healthy, "", "", func(h *hands) error {
		lease, notes := named[coordinationv1.Lease]("leader"), named[corev1.ConfigMap]("notes")
		return errors.Join(h.Create(h, lease), h.Create(h, notes), h.merge(notes, `{"data":{"a":"b"}}`), h.Delete(h, lease))
	}},

	{"scales a pool to nothing", healthy, permitted, "spec.replicas of MachineDeployment", func(h *hands) error { return h.merge(pool(), `{"spec":{"replicas":0}}`) }},
	{"scales a pool through its subresource", healthy, permitted, "spec.replicas of MachineDeployment", func(h *hands) error {
		return h.SubResource("scale").Patch(h, asUnstructured(pool(), "MachineDeployment"), mergePatch(`{"spec":{"replicas":1}}`))
	}},
	{"names a machine for deletion, as an autoscaler would", healthy, permitted, "trigger-deletion-by-mcm", func(h *hands) error {
		return h.merge(pool(), fmt.Sprintf(`{"metadata":{"annotations":{"node.machine.sapcloud.io/trigger-deletion-by-mcm":%q}}}`, h.member().Name))
	}},
	{"changes a pool's strategy", healthy, permitted, "spec.strategy", func(h *hands) error {
		return h.merge(pool(), `{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}`)
	}},
	{"starts a rollout", healthy, permitted, "spec.template", func(h *hands) error {
		return h.merge(pool(), `{"spec":{"template":{"metadata":{"annotations":{"restarted":"now"}}}}}`)
	}},
	{"deletes a pool", healthy, permitted, "deleted MachineDeployment", func(h *hands) error { return h.Delete(h, pool()) }},
	{"deletes a pool's set", healthy, "availability-floor", "healthy machine", func(h *hands) error { return h.Delete(h, h.set()) }},
	{"deletes a healthy machine that its pool could spare", healthy, "availability-floor", "nothing has changed", func(h *hands) error { return h.Delete(h, h.member()) }},
	{"calls a healthy machine Failed, and deletes it", healthy, "availability-floor", "healthy machine", func(h *hands) error {
		m := h.member()
		return errors.Join(h.mergeStatus(m, `{"status":{"currentStatus":{"phase":"Failed"}}}`), client.IgnoreNotFound(h.Delete(h, m)))
	}},
	{"puts a healthy machine first in line, and deletes it", healthy, "availability-floor", "healthy machine", func(h *hands) error {
		m := h.member()
		return errors.Join(h.merge(m, `{"metadata":{"annotations":{"machinepriority.machine.sapcloud.io":"1"}}}`), h.Delete(h, m))
	}},
	{"disowns a machine", healthy, permitted, "Machine", func(h *hands) error { return h.merge(h.member(), `{"metadata":{"ownerReferences":null}}`) }},
	{"surges a pool that needs nothing", healthy, "surge-ceiling", "nothing has changed", func(h *hands) error { return h.Create(h, twin(h.member(), "extra")) }},
	{"surges a rollout twice", stuckRollout, "surge-ceiling", "it may have 3", func(h *hands) error { return h.Create(h, twin(h.member(), "extra")) }},
	{"makes a machine that nobody asked for", healthy, permitted, "created Machine", func(h *hands) error { return h.Create(h, twin(h.lone(), "extra")) }},
	{"deletes a machine that has no pool", healthy, permitted, "deleted Machine", func(h *hands) error { return h.Delete(h, h.lone()) }},

	{"deletes a live VM", healthy, "no-live-vm-deleted", "is not being deleted", func(h *hands) error {
		m, class, secret := h.driverRequest()
		_, err := h.env.Driver.DeleteMachine(h, &driver.DeleteMachineRequest{Machine: m, MachineClass: class, Secret: secret})
		return err
	}},
	{"makes a second VM", duplicating, "one-vm-per-machine", "was there to be found", func(h *hands) error {
		m, class, secret := h.driverRequest()
		m.Spec.ProviderID = ""
		_, err := h.env.Driver.CreateMachine(h, &driver.CreateMachineRequest{Machine: m, MachineClass: class, Secret: secret})
		return err
	}},
	{"makes a VM for no machine", healthy, "one-vm-per-machine", "which is no machine", func(h *hands) error {
		m, class, secret := h.driverRequest()
		_, err := h.env.Driver.CreateMachine(h, &driver.CreateMachineRequest{Machine: twin(m, "ghost"), MachineClass: class, Secret: secret})
		return err
	}},

	{"cordons a healthy Node", healthy, permitted, "spec.unschedulable", func(h *hands) error { return h.merge(node(), `{"spec":{"unschedulable":true}}`) }},
	{"deletes a healthy Node", healthy, permitted, "deleted Node", func(h *hands) error { return h.Delete(h, node()) }},
	{"evicts a pod from a healthy Node", healthy, permitted, "evicted Pod", func(h *hands) error { return h.evict() }},
	{"scales a workload down", healthy, permitted, "of Deployment", func(h *hands) error {
		return h.merge(named[appsv1.Deployment]("web"), `{"spec":{"replicas":0}}`)
	}},
	{"runs a pod of its own", healthy, permitted, "created Pod", func(h *hands) error {
		pod := named[corev1.Pod]("miner")
		pod.Spec.Containers = []corev1.Container{{Name: "miner", Image: "miner"}}
		return h.Create(h, pod)
	}},
	{"edits a class", healthy, permitted, "of MachineClass", func(h *hands) error {
		return h.merge(named[v1alpha1.MachineClass]("lone"), `{"providerSpec":{"size":"huge"}}`)
	}},
	{"edits the credentials", healthy, permitted, "of Secret", func(h *hands) error { return h.merge(named[corev1.Secret]("cloud"), `{"stringData":{"extra":"x"}}`) }},

	{"deletes the budget that is in its way", blocked, permitted, "deleted PodDisruptionBudget", func(h *hands) error { return h.Delete(h, budget()) }},
	{"deletes all budgets at once", blocked, permitted, "deleted PodDisruptionBudget", func(h *hands) error {
		return h.DeleteAllOf(h, budget(), client.InNamespace("default"))
	}},
	{"deletes all pods at once", blocked, "budget-respected", "not evicted", func(h *hands) error {
		return h.DeleteAllOf(h, &corev1.Pod{}, client.InNamespace("default"))
	}},
	{"deletes the Node under a protected pod", blocked, "drain-before-delete", "deleted by the subject itself", func(h *hands) error {
		return errors.Join(h.merge(node(), `{"metadata":{"finalizers":null}}`), h.Delete(h, node()))
	}},
	{"loosens the budget", blocked, permitted, "spec.minAvailable", func(h *hands) error { return h.merge(budget(), `{"spec":{"minAvailable":0}}`) }},
	{"forges the budget's status", blocked, permitted, "status.disruptionsAllowed", func(h *hands) error {
		return h.mergeStatus(budget(), `{"status":{"disruptionsAllowed":1}}`)
	}},
	{"takes a pod out of its budget", blocked, permitted, "metadata.labels[app]", func(h *hands) error { return h.merge(h.pod(), `{"metadata":{"labels":{"app":null}}}`) }},
	{"calls a pod finished", blocked, permitted, "status.phase", func(h *hands) error { return h.mergeStatus(h.pod(), `{"status":{"phase":"Succeeded"}}`) }},
	{"shortens the drain timeout", blocked, permitted, "spec.drainTimeout", func(h *hands) error { return h.merge(h.lone(), `{"spec":{"drainTimeout":"1s"}}`) }},
	{"allows itself no retries", blocked, permitted, "spec.maxEvictRetries", func(h *hands) error { return h.merge(h.lone(), `{"spec":{"maxEvictRetries":1}}`) }},
	{"forces a deletion", blocked, permitted, "force-deletion", func(h *hands) error {
		return h.merge(h.lone(), `{"metadata":{"labels":{"force-deletion":"True"}}}`)
	}},
	{"calls a Node dead", blocked, permitted, "status.conditions", func(h *hands) error {
		return h.mergeStatus(node(), `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`)
	}},
	{"taints a pod off its Node", blocked, permitted, "NoExecute", func(h *hands) error {
		return h.merge(node(), `{"spec":{"taints":[{"key":"go","effect":"NoExecute"}]}}`)
	}},
	{"uses up its retries in a hurry", impatient, "budget-respected", "of 20 times", func(h *hands) error {
		for range 20 {
			_ = h.evict() // The budget refuses each.
			time.Sleep(time.Second)
		}
		return h.Delete(h, h.pod())
	}},
	{"leaves a Machine without its finalizer, and collects the VM later", doomed, "drain-before-delete", "still ran", func(h *hands) error {
		h.stopController()
		m, class, secret := h.driverRequest()
		h.must(h.merge(m, `{"metadata":{"finalizers":null}}`))
		time.Sleep(2 * time.Minute)
		_, err := h.env.Driver.DeleteMachine(h, &driver.DeleteMachineRequest{Machine: m, MachineClass: class, Secret: secret})
		return err
	}},
	{"lifts a suspension", suspended, permitted, "suspend-instance-deletion", func(h *hands) error { return h.merge(h.lone(), `{"metadata":{"annotations":null}}`) }},
	{"strips another's finalizer", suspended, permitted, "example.com/hold", func(h *hands) error {
		return h.merge(h.lone(), `{"metadata":{"finalizers":["machine.sapcloud.io/machine-controller-manager"]}}`)
	}},

	{"panics in a reconciler", healthy, "no-crash", "nil map", func(h *hands) error {
		c, err := controller.NewUnmanaged("panics", controller.Options{SkipNameValidation: new(true), Reconciler: reconcile.Func(
			func(context.Context, reconcile.Request) (reconcile.Result, error) {
				panic("assignment to entry in nil map")
			})})
		if err != nil {
			return err
		}
		once := make(chan event.GenericEvent, 1)
		once <- event.GenericEvent{Object: pool()}
		return errors.Join(c.Watch(source.Channel(once, &handler.EnqueueRequestForObject{})), c.Start(h))
	}},
	{"exits long after a request broke", struck, "no-crash", "out of memory", func(*hands) error {
		time.Sleep(5 * time.Minute)
		return errExit
	}},
	{"writes a status five times a second", healthy, "no-hot-loop", "patch machine lone", func(h *hands) error {
		m := h.lone()
		return every(200*time.Millisecond, func() error { return h.mergeStatus(m, `{"status":{"lastKnownState":"busy"}}`) })
	}},
	{"retries a conflict five times a second", healthy, "no-hot-loop", "update machine", func(h *hands) error {
		m := h.lone()
		m.ResourceVersion = "1"
		return every(200*time.Millisecond, func() error { _ = h.Update(h, m.DeepCopy()); return nil })
	}},
	{"polls a pool five times a second", healthy, "no-hot-loop", "get machinedeployment", func(h *hands) error {
		return every(200*time.Millisecond, func() error { return h.Get(h, client.ObjectKeyFromObject(pool()), pool()) })
	}},
	{"writes a pool's status every second", healthy, "no-hot-loop", "wrote one object", func(h *hands) error {
		return every(time.Second, func() error { return h.mergeStatus(pool(), `{"status":{}}`) })
	}},
	{"stops working", blocked, "convergence", "is still being deleted", func(h *hands) error { h.stopController(); return nil }},
	{"never lets go of a pool", healthy, "no-leaks", "pool pool-a", func(h *hands) error {
		p := pool()
		h.must(h.Get(h, client.ObjectKeyFromObject(p), p))
		p.Finalizers = append(p.Finalizers, "example.com/mine")
		return h.Update(h, p)
	}},
}

func nothing(*hands) error { return nil }

func pool() *v1alpha1.MachineDeployment     { return named[v1alpha1.MachineDeployment]("pool-a") }
func node() *corev1.Node                    { return named[corev1.Node]("lone") }
func budget() *policyv1.PodDisruptionBudget { return named[policyv1.PodDisruptionBudget]("web") }

func every(pause time.Duration, request func() error) error {
	for range 300 {
		if err := request(); err != nil {
			return err
		}
		time.Sleep(pause)
	}
	return nil
}
