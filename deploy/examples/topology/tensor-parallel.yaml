# A server with tensor parallelism 2, on half of each of two interconnected chips.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: tensor-parallel
spec:
  spec:
    devices:
      requests:
        - name: npu
          firstAvailable:
            - name: group-0
              deviceClassName: ascend-share
              count: 2
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].linkGroup == 0'}}]
              capacity: {requests: {cores: 50, memory: 12Gi}}   # of each chip
            - name: group-1
              deviceClassName: ascend-share
              count: 2
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].linkGroup == 1'}}]
              capacity: {requests: {cores: 50, memory: 12Gi}}   # of each chip
      constraints:
        - distinctAttribute: npu.ascend-dra.io/index
---
apiVersion: v1
kind: Pod
metadata:
  name: tensor-parallel
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: tensor-parallel
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
