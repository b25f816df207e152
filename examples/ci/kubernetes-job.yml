# The work starts only where CUDA works. Otherwise kubectl describe pod shows the report.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    spec:
      restartPolicy: Never
      initContainers:
        - name: check-cuda
          # The same image, variables and GPUs as the work. The Dockerfile here adds run_check.
          image: app:1.0
          command: [run_check, --gpus, "2"]
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              nvidia.com/gpu: 2
      containers:
        - name: train
          image: app:1.0
          command: [python3, train.py]
          resources:
            limits:
              nvidia.com/gpu: 2
