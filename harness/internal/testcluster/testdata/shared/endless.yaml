version: 1
name: shared/endless
rule: It is stopped while it waits for the real controller manager, with the world full.
given:
  pools: [{name: pool-a, replicas: 2}]
  workloads: [{name: db, kind: StatefulSet, replicas: 2, volume: cloud, finalizers: [example.com/hold]}]
  objects:
    - {apiVersion: v1, kind: Namespace, metadata: {name: team}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: empty, namespace: team}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: team}, data: {a: b}}
steps:
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: last-step}, value: 1}
  - inject: {fault: kubelet-stops, machine: pool-a/0}
  - expect: {cloud: {vms: 0}, within: 1h}
