version: 1
name: api/eviction-errors-are-no-refusals
rule: An API server's errors are not a budget's refusals, and do not use up a pod's eviction retries.
settings: {maxEvictRetries: 3}
given:
  machines: [{name: worker-1}, {name: worker-2}]
  workloads: [{name: store, kind: StatefulSet, machine: worker-1, volume: cloud}]
  budgets: [{name: store, workload: store, maxUnavailable: 1}]
steps:
  - inject: {fault: api-error, resource: pods/eviction, status: 500}
  - delete: {machine: worker-1}
  - expect: {calls: pod-delete, count: 0, throughout: 5m}
  - heal: api-error
  - expect: {machine: worker-1, gone: true, within: 15m}
  - expect: {workload: store, ready: 1, within: 5m}
