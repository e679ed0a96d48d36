version: 1
name: volumes/forced-detach-after-six-minutes
rule: A machine whose Node was removed, and whose disk Kubernetes took away by force, is still deleted cleanly.
source: https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/
given:
  machines: [{name: worker-1}, {name: worker-2}]
  workloads: [{name: store, kind: StatefulSet, machine: worker-1, volume: cloud}]
steps:
  # The controller is cut off, so Kubernetes is on its own.
  - inject: {fault: api-down}
  - inject: {fault: kubelet-stops, machine: worker-1}
  - expect: {workload: store, ready: 0, within: 1m}
  - delete: {node: worker-1, stripFinalizers: true}
  - expect: {calls: detach, count: 0, throughout: 5m50s}
  - expect: {workload: store, ready: 1, within: 3m}
  - heal: api-down
  - delete: {machine: worker-1}
  - expect: {machine: worker-1, gone: true, within: 5m}
  - expect: {workload: store, ready: 1}
