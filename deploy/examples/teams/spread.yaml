# Three replicas, each on a node of its own where there is one, and otherwise on a chip of its own.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: spread
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-share
            capacity: {requests: {cores: 20, memory: 4Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spread
spec:
  replicas: 3
  selector:
    matchLabels: {app: spread}
  template:
    metadata:
      labels: {app: spread}
      annotations:
        npu.ascend-dra.io/node-packing: spread
        npu.ascend-dra.io/chip-packing: spread
    spec:
      terminationGracePeriodSeconds: 1
      resourceClaims:
        - name: npu
          resourceClaimTemplateName: spread
      containers:
        - name: burn
          image: ascend-dra/workload:dev
          command: [npu-burn, --hold, --seconds, "1"]
          resources:
            claims: [{name: npu}]
