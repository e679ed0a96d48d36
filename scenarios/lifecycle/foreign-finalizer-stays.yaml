version: 1
name: lifecycle/foreign-finalizer-stays
rule: Someone else's finalizer keeps a deleted Machine, but not its VM.
given:
  machines: [{name: worker-1}]
steps:
  - patch: {machine: worker-1, merge: {metadata: {finalizers: [machine.sapcloud.io/machine-controller-manager, example.com/hold]}}}
  - delete: {machine: worker-1}
  - expect: {cloud: {vms: 0}, within: 5m}
  - expect: {machine: worker-1, gone: false, throughout: 10m}
