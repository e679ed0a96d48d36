version: 1
name: example/quota
rule: A machine that is over quota says so, is retried slowly, and comes up once there is room.
steps:
  - inject: {fault: quota-exceeded}
  - create: {machine: worker-1}
  - expect: {machine: worker-1, errorCode: ResourceExhausted, within: 1m}
  - expect: {calls: create, atMost: 65, throughout: 1h}
  - heal: all
  - expect: {machine: worker-1, phase: Running, within: 5m}
