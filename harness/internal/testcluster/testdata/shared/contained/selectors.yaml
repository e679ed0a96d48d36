version: 1
name: shared/selectors
rule: Neither side's selectors find the other's pods.
given:
  machines: [{name: worker-1}]
  workloads: [{name: bare, kind: Pod}]
  objects:
    - apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: plain}
      spec: {replicas: 2, selector: {matchLabels: {app: plain}}, template: {metadata: {labels: {app: plain}}, spec: {containers: [{name: c, image: x}]}}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: team}}
    - {apiVersion: v1, kind: Service, metadata: {name: plain, namespace: team}, spec: {selector: {app: plain}, ports: [{port: 80}]}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: beside, namespace: mine}}
steps:
  - expect: {cel: "size(pods) == 3 && pods.all(p, p.metadata.namespace == 'default' && p.spec.nodeName == 'worker-1')"}
  - expect: {object: Namespace/team, gone: false}
