# Alternatives in order of preference: a 310P3 card if one is free, else a vNPU, else a share.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: first-available
spec:
  spec:
    devices:
      requests:
        - name: npu
          firstAvailable:
            - name: inference-card
              deviceClassName: ascend-npu
              selectors:
                - cel:
                    expression: device.attributes["npu.ascend-dra.io"].model == "310P3"
            - name: vnpu
              deviceClassName: ascend-vnpu
              capacity:
                requests: {memory: 6Gi}
            - name: share
              deviceClassName: ascend-share
              capacity:
                requests: {memory: 6Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: first-available
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: first-available
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --alloc, 4Gi, --seconds, "1"]
      resources:
        claims: [{name: npu}]
