# One container with two claims sees the devices of both.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: several-claims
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
  name: several-claims
spec:
  restartPolicy: Never
  resourceClaims:
    - name: first
      resourceClaimTemplateName: several-claims
    - name: second
      resourceClaimTemplateName: several-claims
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: first}, {name: second}]
