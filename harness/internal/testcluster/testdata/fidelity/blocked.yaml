version: 1
name: fidelity/blocked
rule: A percentage is rounded up, and the rest of the pods hold the machine until the drain timeout.
settings: {drainTimeout: 10m}
given:
  machines: [{name: worker-1}]
  workloads: [{name: web, replicas: 4}]
  budgets: [{name: web, workload: web, maxUnavailable: 30%}]
steps:
  - delete: {machine: worker-1}
  - expect: {workload: web, ready: 2, within: 1m}
  - expect: {workload: web, ready: 2, throughout: 8m}
  - expect: {machine: worker-1, gone: true, within: 3m}
