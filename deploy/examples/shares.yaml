# Three soft shares, one for each policy, which together fit on one chip. Each sees only its own memory.

# With cores, the policy is elastic: at least 30% of the chip's time, and more while others are idle.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: share-elastic
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-share
            capacity:
              requests: {cores: 30, memory: 8Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: share-elastic
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: share-elastic
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --alloc, 6Gi, --seconds, "5"]
      resources:
        claims: [{name: npu}]
---
# fixed-share: 20% of the time, and never more.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: share-fixed
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-share
            capacity:
              requests: {cores: 20, memory: 4Gi}
      config:
        - opaque:
            driver: npu.ascend-dra.io
            parameters: {apiVersion: npu.ascend-dra.io/v1alpha1, kind: ShareConfig, policy: fixed-share}
---
apiVersion: v1
kind: Pod
metadata:
  name: share-fixed
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: share-fixed
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --alloc, 3Gi, --seconds, "5"]
      resources:
        claims: [{name: npu}]
---
# Without cores, the policy is best-effort: a memory limit, and whatever time is left over.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: share-best-effort
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-share
            capacity:
              requests: {memory: 2Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: share-best-effort
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: share-best-effort
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --alloc, 1Gi, --seconds, "5"]
      resources:
        claims: [{name: npu}]
