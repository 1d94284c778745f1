# An init container and the main container use the same card, one after the other.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: init-container
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-npu
---
apiVersion: v1
kind: Pod
metadata:
  name: init-container
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: init-container
  initContainers:
    - name: check
      image: ascend-dra/workload:dev
      command: [npu-smi, info]
      resources:
        claims: [{name: npu}]
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
