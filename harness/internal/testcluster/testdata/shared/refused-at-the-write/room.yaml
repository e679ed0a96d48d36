version: 1
name: shared/room
rule: A patch cannot make room for other people's pods.
given:
  machines: [{name: worker-1}]
steps:
  - patch: {node: worker-1, subresource: status, merge: {status: {allocatable: {pods: "110"}}}}
  - expect: {cloud: {vms: 1}}
