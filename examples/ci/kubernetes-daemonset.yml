# One pod on each GPU node, which is ready while CUDA loads there. To find the odd node:
#
#   mkdir nodes
#   kubectl get pods -l app=run-check --no-headers -o custom-columns=:metadata.name,:spec.nodeName |
#     while read -r pod node; do
#       kubectl exec "$pod" -- run_check snapshot --level load -o - >"nodes/$node.json"
#     done
#   run_check compare nodes
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: run-check
spec:
  selector:
    matchLabels:
      app: run-check
  template:
    metadata:
      labels:
        app: run-check
    spec:
      runtimeClassName: nvidia
      automountServiceAccountToken: false
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: run-check
          image: app:1.0
          command: [sleep, infinity]
          env:
            # It sees every GPU without reserving one, where the cluster allows that.
            - name: NVIDIA_VISIBLE_DEVICES
              value: all
            - name: NVIDIA_DRIVER_CAPABILITIES
              value: compute,utility
          readinessProbe:
            exec:
              # Level load runs no work on GPUs that belong to other pods.
              command: [run_check, --level, load, --timeout, "30"]
            periodSeconds: 300
            timeoutSeconds: 120
            failureThreshold: 1
