version: 1
name: shared/selector
rule: A patch cannot undo what keeps pods off real Nodes.
given:
  workloads: [{name: web, replicas: 0}]
steps:
  - patch: {workload: web, merge: {spec: {template: {spec: {nodeSelector: null}}}}}
  - expect: {cloud: {vms: 0}}
