# Four A3 chips, as two whole pairs. From Kubernetes 1.36.3, each request can instead be a count of 2 with
# matchAttribute on npu.ascend-dra.io/card. Before that, the scheduler can then reject pairs that are free.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: a3-pairs
spec:
  spec:
    devices:
      requests:
        - name: first
          firstAvailable:
            - {name: pair-7, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 7'}}]}
            - {name: pair-6, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 6'}}]}
            - {name: pair-5, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 5'}}]}
            - {name: pair-4, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 4'}}]}
            - {name: pair-3, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 3'}}]}
            - {name: pair-2, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 2'}}]}
            - {name: pair-1, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 1'}}]}
            - {name: pair-0, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 0'}}]}
        - name: second
          firstAvailable:
            - {name: pair-7, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 7'}}]}
            - {name: pair-6, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 6'}}]}
            - {name: pair-5, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 5'}}]}
            - {name: pair-4, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 4'}}]}
            - {name: pair-3, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 3'}}]}
            - {name: pair-2, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 2'}}]}
            - {name: pair-1, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 1'}}]}
            - {name: pair-0, deviceClassName: ascend-npu, count: 2,
               selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3" && device.attributes["npu.ascend-dra.io"].index / 2 == 0'}}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: a3-pairs
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: a3-pairs
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
