version: 1
name: example/restart
rule: A controller that dies just after making a VM does not make another.
steps:
  - when: {call: create, at: after, do: [{restart: controller}]}
  - create: {machine: worker-1}
  - expect: {machine: worker-1, phase: Running, within: 5m}
  - expect: {cloud: {vms: 1}}
