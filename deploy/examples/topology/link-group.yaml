# Four cards inside one ring of a 910A server, or inside one half of a 910B Box16. Each link group is an alternative,
# because the scheduler can reject a valid set under matchAttribute.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: link-group
spec:
  spec:
    devices:
      requests:
        - name: npu
          firstAvailable:
            - name: group-1
              deviceClassName: ascend-npu
              count: 4
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].linkGroup == 1'}}]
            - name: group-0
              deviceClassName: ascend-npu
              count: 4
              selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].linkGroup == 0'}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: link-group
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: link-group
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
