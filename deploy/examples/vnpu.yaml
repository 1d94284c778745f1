# A hard vNPU: the smallest one with at least this much memory. It is created when the pod starts,
# and destroyed when the pod ends.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: vnpu
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-vnpu
            capacity:
              requests: {memory: 12Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: vnpu
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: vnpu
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --alloc, 10Gi, --seconds, "5"]
      resources:
        claims: [{name: npu}]
