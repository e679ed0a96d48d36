version: 1
name: api/control-cluster-down
rule: A controller that loses the cluster with its Machines deletes nothing, and catches up afterwards.
settings: {orphanPeriod: 5m}
given:
  pools: [{name: pool-a, replicas: 1}]
steps:
  - inject: {fault: api-down, cluster: control}
  - scale: {pool: pool-a, replicas: 2}
  - expect: {cloud: {vms: 1}, throughout: 12m}
  - heal: api-down
  - expect: {pool: pool-a, ready: 2, within: 6m}
  - expect: {calls: delete, count: 0}
