version: 1
name: drain/never-created
rule: A machine whose VM could never be made is deleted at once, with nothing to drain.
given:
  # A drain with no Node to go by must not take these pods for its own.
  machines: [{name: bystander}]
  workloads: [{name: web, machine: bystander}]
steps:
  - inject: {fault: quota-exceeded}
  - create: {machine: worker-1}
  - expect: {machine: worker-1, phase: CrashLoopBackOff, within: 1m}
  - delete: {machine: worker-1}
  - expect: {machine: worker-1, gone: true, within: 2m}
  - expect: {calls: evict, count: 0}
  - expect: {cloud: {vms: 1, nics: 1, disks: 1}}
  - expect: {calls: pod-delete, count: 0}
  - expect: {node: bystander, cordoned: false}
