version: 1
name: shared/nodes
rule: A silent kubelet's Node turns Unknown after 40s, whatever the cluster's grace period, and no Node has an address.
given:
  machines: [{name: worker-1}]
  workloads: [{name: web, machine: worker-1, pinned: true}]
  objects:
    - apiVersion: v1
      kind: Node
      metadata: {name: by-hand, labels: {topology.kubernetes.io/zone: zone-a}}
      status: {capacity: {pods: "110"}, addresses: [{type: InternalIP, address: 10.1.0.9}], conditions: [{type: Ready, status: "True"}]}
steps:
  - expect: {cel: "size(nodes) == 2 && nodes.all(n, !has(n.status.addresses))"}
  - inject: {fault: kubelet-stops}
  - expect: {workload: web, ready: 1, throughout: 39s}
  - expect: {workload: web, ready: 0, within: 2s}
  - expect: {machine: worker-1, phase: Unknown, within: 5s}
