# Where machine-controller-manager v0.63.1 fails the built-in scenarios. Paths are below its pkg/ folder.

- name: api/stale-cache
  check: expect
  step: 3
  reason: >-
    A MachineSet counts its machines in the cache without waiting to see those it has just made: the check of its
    expectations is commented out (controller/machineset.go:569). While the cache lags, each pass makes another.

- name: api/stale-class
  check: no-hot-loop
  step: 3
  reason: >-
    While the cached class lacks its finalizer, a machine's pass queues the class at once
    (util/provider/machinecontroller/machine_util.go:109), and the class's pass writes it and queues the machine at once
    (machineclass.go:137). Only the client's rate limit would pace that.

- name: api/stale-machine-paces-retries
  check: no-hot-loop
  step: 4
  reason: >-
    A status write that conflicts is retried after 200ms (util/provider/machinecontroller/machine_util.go:861), by a whole
    pass that calls the driver again (line 1919). While the cache lags, the cloud gets five failing calls a second,
    in a creation too.

- name: api/stale-pods
  check: drain-before-delete
  step: 5
  reason: >-
    A drain takes the Node's pods from the cache, and never asks the server (util/provider/drain/drain.go:346). The VM is
    deleted under any pod that the cache lacks, as it may after an outage.

- name: drain/restart-in-mid-drain
  check: expect
  step: 5
  reason: >-
    Each drain attempt gets the whole drain timeout and all its retries, not what is left of them
    (util/provider/machinecontroller/machine_util.go:1704), and the deadline is looked at only between attempts (line 1632).

- name: errors/bracket-in-message
  check: expect
  step: 3
  reason: >-
    The code is parsed out of the error's text by matching brackets (util/provider/machinecodes/status/status.go:120),
    so an unmatched [ in the message turns any code into Unknown.

- name: errors/plain-error-from-status
  check: expect
  step: 3
  reason: >-
    An error without a code from GetMachineStatus ends the pass before any status is written or the creation timeout is
    looked at (util/provider/machinecontroller/machine.go:412).

- name: lifecycle/class-without-node-template
  check: no-crash
  step: 3
  reason: >-
    Without a nodeTemplate two labels of a metric stay unset (util/provider/metrics/metrics.go:278), and Prometheus panics
    when a pool's machine is counted (line 197).

- name: lifecycle/not-running-until-initialized
  check: expect
  step: 4
  reason: >-
    The health check runs before the creation flow (util/provider/machinecontroller/machine.go:270), and makes a machine in
    CrashLoopBackOff Running once its Node is healthy (machine_util.go:965). Its VM is then never initialized.

- name: lifecycle/short-name
  check: no-crash
  step: 2
  reason: >-
    The bootstrap token's id is cut from the last five bytes of the Machine's name, however short that is
    (util/provider/machinecontroller/userdata.go:173).

- name: lifecycle/unrecorded-vm-is-no-orphan
  check: expect
  step: 10
  reason: >-
    The orphan sweep spares a VM that its Machine does not point to only in no phase or CrashLoopBackOff, not in Terminating
    (util/provider/machinecontroller/machine_safety.go:274). With the VM gone the deletion finds no Node, and leaves it
    (machine_util.go:1361).

- name: linkage/lost-link-is-restored
  check: expect
  step: 2
  reason: >-
    Only the creation flow writes the node label of a living machine, and it does not run for a Running one
    (util/provider/machinecontroller/machine.go:301). Without the label, health checks stop too (line 268).

- name: linkage/renamed-node-before-the-reply
  check: no-live-vm-deleted
  step: 3
  reason: &stale-node >-
    A Node that exists when CreateMachine returns counts as stale unless it is named like the Machine; provider IDs are
    not compared (util/provider/machinecontroller/machine.go:449).
- name: linkage/renamed-node-before-the-reply
  check: expect
  step: 3
  reason: *stale-node

- name: volumes/no-evict-retries
  check: expect
  step: 2
  reason: >-
    With no retries, pods with volumes are neither evicted nor deleted (util/provider/drain/drain.go:626), and the drain
    waits for their results with no deadline (line 501).
