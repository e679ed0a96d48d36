# Runs the suites in four pods. Each has a control plane of its own, and never talks to the cluster that it runs in.
# Afterwards, wherever the volume is mounted: machinesim report merge shard-* --out all
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: machinesim-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: machinesim
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that fails does not stop the others. It is run again only if its exit code is no verdict.
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      - action: FailIndex
        onExitCodes: {operator: In, values: [1, 2]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: machinesim
          image: registry.example.com/machinesim:latest # Built from examples/job/Dockerfile.
          workingDir: /reports
          command:
            - sh
            - -c
            # Kubernetes counts from 0, and --shard from 1. The 4 is spec.completions.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              exec machinesim run --shard "$shard/4" --jobs 2 --out "shard-$shard"
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: reports, mountPath: /reports}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: machinesim-reports}
        - name: tmp
          emptyDir: {}
