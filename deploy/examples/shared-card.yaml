# Two pods on one card, with no limits between them. They name one ResourceClaim rather than a template.
# A card serves one container unless its claim says `shared: true`.
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: shared-card
spec:
  devices:
    requests:
      - name: npu
        exactly:
          deviceClassName: ascend-npu
    config:
      - opaque:
          driver: npu.ascend-dra.io
          parameters: {apiVersion: npu.ascend-dra.io/v1alpha1, kind: CardConfig, shared: true}
---
apiVersion: v1
kind: Pod
metadata:
  name: shared-card-a
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimName: shared-card
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "5"]
      resources:
        claims: [{name: npu}]
---
apiVersion: v1
kind: Pod
metadata:
  name: shared-card-b
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimName: shared-card
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "5"]
      resources:
        claims: [{name: npu}]
