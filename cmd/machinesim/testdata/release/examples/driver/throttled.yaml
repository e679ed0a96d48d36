version: 1
name: example/throttled
rule: The controller never hears of a short spell of throttling.
steps:
  - inject: {fault: throttled, op: create, for: 25s}
  - create: {machine: worker-1}
  - expect: {machine: worker-1, phase: Running, within: 5m}
  - expect: {calls: create, count: 1}
