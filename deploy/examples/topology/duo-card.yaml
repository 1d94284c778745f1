# Both chips of one Atlas 300I Duo, on a server with up to four such cards. A request may have eight alternatives.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: duo-card
spec:
  spec:
    devices:
      requests:
        - name: npu
          firstAvailable:
            - name: card-3
              deviceClassName: ascend-npu
              count: 2
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "310P3" && device.attributes["npu.ascend-dra.io"].index / 2 == 3'}}]
            - name: card-2
              deviceClassName: ascend-npu
              count: 2
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "310P3" && device.attributes["npu.ascend-dra.io"].index / 2 == 2'}}]
            - name: card-1
              deviceClassName: ascend-npu
              count: 2
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "310P3" && device.attributes["npu.ascend-dra.io"].index / 2 == 1'}}]
            - name: card-0
              deviceClassName: ascend-npu
              count: 2
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "310P3" && device.attributes["npu.ascend-dra.io"].index / 2 == 0'}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: duo-card
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: duo-card
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
