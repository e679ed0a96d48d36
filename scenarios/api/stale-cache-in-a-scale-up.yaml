version: 1
name: api/stale-cache-in-a-scale-up
rule: A pool that grows while the cache lags never has more machines than its replicas and surge allow.
given:
  pools: [{name: pool-a, replicas: 1, maxSurge: 1}]
steps:
  - inject: {fault: stale-watch, resource: machines, delay: 20s}
  - scale: {pool: pool-a, replicas: 4}
  - expect: {object: Machine, count: {atMost: 5}, throughout: 6m}
  - expect: {pool: pool-a, ready: 4, within: 5m}
