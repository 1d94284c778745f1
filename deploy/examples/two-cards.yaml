# Two whole cards in one container, where CANN numbers them 0 and 1.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: two-cards
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-npu
            count: 2
---
apiVersion: v1
kind: Pod
metadata:
  name: two-cards
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: two-cards
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "5"]
      resources:
        claims: [{name: npu}]
