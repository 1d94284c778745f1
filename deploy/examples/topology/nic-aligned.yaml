# A card and a network adapter under one PCIe root. Replace nic.example.com with the class of your NIC's DRA driver,
# which must publish resource.kubernetes.io/pcieRoot. Keep the card first: in the other order the scheduler can reject a
# valid pair.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: nic-aligned
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly: {deviceClassName: ascend-npu}
        - name: nic
          exactly: {deviceClassName: nic.example.com}
      constraints:
        - {requests: [npu, nic], matchAttribute: resource.kubernetes.io/pcieRoot}
---
apiVersion: v1
kind: Pod
metadata:
  name: nic-aligned
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: nic-aligned
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
