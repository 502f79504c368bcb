# Tests your image's PyTorch once on each of several nodes. Each pod's log is a JSON report.
# Set both images, the number of nodes, and the number of GPUs on a node.
apiVersion: batch/v1
kind: Job
metadata:
  name: rocmcheck
spec:
  completions: 4
  parallelism: 4
  # One node's failure must not end the others' runs.
  completionMode: Indexed
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 3600
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rocmcheck
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: rocmcheck
      tolerations:
        - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
      initContainers:
        - name: copy-rocmcheck
          image: registry.example/rocmcheck
          command: [cp, /usr/bin/rocmcheck, /rocmcheck/]
          volumeMounts:
            - {name: rocmcheck, mountPath: /rocmcheck}
      containers:
        - name: rocmcheck
          image: registry.example/your-pytorch-image
          command: [/rocmcheck/rocmcheck]
          args: [--quiet, --format, json, --label, $(NODE), --require, workload.*]
          env:
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            limits:
              amd.com/gpu: 8
          volumeMounts:
            - {name: rocmcheck, mountPath: /rocmcheck, readOnly: true}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: rocmcheck, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory}}
