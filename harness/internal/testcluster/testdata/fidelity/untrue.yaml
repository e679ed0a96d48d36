version: 1
name: fidelity/untrue
rule: A pinned pod comes back elsewhere. It does not, so this fails on every cluster.
given:
  machines: [{name: worker-1}, {name: worker-2}]
  workloads: [{name: web, machine: worker-1, pinned: true}]
steps:
  - delete: {machine: worker-1}
  - expect: {cel: "pods.exists(p, has(p.spec.nodeName) && p.spec.nodeName == 'worker-2')", within: 10m}
