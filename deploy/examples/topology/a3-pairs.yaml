# Four A3 chips, as two whole pairs. Before Kubernetes 1.36.3, matchAttribute can reject pairs that are free,
# unless the settings turn off partitions and shares for model A3.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: a3-pairs
spec:
  spec:
    devices:
      requests:
        - name: first
          exactly:
            deviceClassName: ascend-npu
            count: 2
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3"'}}]
        - name: second
          exactly:
            deviceClassName: ascend-npu
            count: 2
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].model == "A3"'}}]
      constraints:
        - {requests: [first], matchAttribute: npu.ascend-dra.io/card}
        - {requests: [second], matchAttribute: npu.ascend-dra.io/card}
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
