version: 1
name: rollout/foreground-deletion
rule: A pool that is deleted in the foreground goes, with its machines and their VMs.
given:
  pools: [{name: pool-a, replicas: 1}]
steps:
  - patch: {pool: pool-a, merge: {metadata: {finalizers: [machine.sapcloud.io/machine-controller-manager, foregroundDeletion]}}}
  - delete: {pool: pool-a}
  - expect: {cloud: {vms: 0}, within: 10m}
  - expect: {pool: pool-a, gone: true, within: 30m}
  - expect: {object: Node, count: 0}
