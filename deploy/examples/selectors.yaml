# Choosing devices with CEL. `kubectl get resourceslices --output yaml` shows every attribute and capacity.

# A card of one model.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: by-model
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-npu
            selectors:
              - cel:
                  expression: device.attributes["npu.ascend-dra.io"].model == "910B4"
---
apiVersion: v1
kind: Pod
metadata:
  name: by-model
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: by-model
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
---
# A card of any model with enough memory. The figure is what a workload can allocate, not the nominal one.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: by-memory
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-npu
            selectors:
              - cel:
                  expression: device.capacity["npu.ascend-dra.io"].memory.isGreaterThan(quantity("24Gi"))
---
apiVersion: v1
kind: Pod
metadata:
  name: by-memory
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: by-memory
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --alloc, 24Gi, --seconds, "1"]
      resources:
        claims: [{name: npu}]
---
# A vNPU made from one of the HDK's templates.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: by-template
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-vnpu
            selectors:
              - cel:
                  expression: device.attributes["npu.ascend-dra.io"].template == "vir05_1c_8g"
---
apiVersion: v1
kind: Pod
metadata:
  name: by-template
spec:
  restartPolicy: Never
  resourceClaims:
    - name: npu
      resourceClaimTemplateName: by-template
  containers:
    - name: burn
      image: ascend-dra/workload:dev
      command: [npu-burn, --seconds, "1"]
      resources:
        claims: [{name: npu}]
