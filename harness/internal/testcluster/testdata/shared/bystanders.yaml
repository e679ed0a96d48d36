# A user's own objects. Every secret is made up.
# The only Node is dead, so Kubernetes evicts nothing from it for as long as it counts no live one.
apiVersion: v1
kind: Node
metadata: {name: real-1, labels: {kubernetes.io/hostname: real-1}}
status:
  conditions:
    - {type: Ready, status: Unknown}
    - {type: MemoryPressure, status: Unknown}
    - {type: DiskPressure, status: Unknown}
    - {type: PIDPressure, status: Unknown}
---
{apiVersion: v1, kind: Namespace, metadata: {name: mine}}
---
# These have the names and labels that scenarios use.
{apiVersion: v1, kind: Secret, metadata: {name: cloud, namespace: default}, stringData: {password: made-up}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: x}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all, namespace: default}, spec: {minAvailable: 1, selector: {}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: pods, namespace: default}, spec: {hard: {pods: "3"}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: adopter, namespace: default}
spec:
  replicas: 0
  selector: {matchLabels: {app: bare}}
  template: {metadata: {labels: {app: bare}}, spec: {containers: [{name: c, image: x}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: orphan, namespace: default, labels: {app: plain}}, spec: {nodeName: real-1, containers: [{name: c, image: x}]}}
---
# It is Pending for want of room, and tolerates every taint.
{apiVersion: v1, kind: Pod, metadata: {name: tolerant, namespace: mine}, spec: {tolerations: [{operator: Exists}], containers: [{name: c, image: x}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-proxy, namespace: kube-system}
spec:
  selector: {matchLabels: {app: kube-proxy}}
  template: {metadata: {labels: {app: kube-proxy}}, spec: {tolerations: [{operator: Exists}], containers: [{name: c, image: x}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: spare}
spec: {capacity: {storage: 100Gi}, accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: precious}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: reserved}
spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}, claimRef: {namespace: later, name: data}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: waiting, namespace: mine}
spec: {storageClassName: "", accessModes: [ReadWriteMany], resources: {requests: {storage: 1Mi}}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.com/real
---
# kube-controller-manager signs this with each bootstrap token.
{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-info, namespace: kube-public}, data: {kubeconfig: none}}
