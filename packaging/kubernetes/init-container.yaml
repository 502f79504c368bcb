# A pod that starts training only after its own PyTorch has computed correctly on a GPU that it was given.
apiVersion: v1
kind: Pod
metadata:
  name: training
spec:
  restartPolicy: Never
  initContainers:
    - name: copy-rocmcheck
      image: registry.example/rocmcheck
      command: [cp, /usr/bin/rocmcheck, /rocmcheck/]
      volumeMounts:
        - {name: rocmcheck, mountPath: /rocmcheck}
    # Give it the same image, variables and GPUs as the training container.
    - name: rocmcheck
      image: &image registry.example/your-pytorch-image
      command: [/rocmcheck/rocmcheck]
      args: [--quiet, --require, workload.*]
      terminationMessagePolicy: FallbackToLogsOnError
      resources: &gpus
        limits:
          amd.com/gpu: 1
      volumeMounts:
        - {name: rocmcheck, mountPath: /rocmcheck, readOnly: true}
        - {name: shm, mountPath: /dev/shm}
  containers:
    - name: training
      image: *image
      command: [python, train.py]
      resources: *gpus
      volumeMounts:
        - {name: shm, mountPath: /dev/shm}
  volumes:
    - {name: rocmcheck, emptyDir: {}}
    - {name: shm, emptyDir: {medium: Memory}}
