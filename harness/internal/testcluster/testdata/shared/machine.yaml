{apiVersion: machine.sapcloud.io/v1alpha1, kind: MachineClass, metadata: {name: prod, namespace: mine}, provider: AWS, providerSpec: {}}
---
{apiVersion: machine.sapcloud.io/v1alpha1, kind: Machine, metadata: {name: prod-1, namespace: mine}, spec: {class: {kind: MachineClass, name: prod}}}
