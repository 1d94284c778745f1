# A class of small shares for notebooks, which never get more time than they request.
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: notebook
spec:
  selectors:
    - cel:
        expression: device.driver == "npu.ascend-dra.io" && device.attributes["npu.ascend-dra.io"].type == "share"
  config:
    - opaque:
        driver: npu.ascend-dra.io
        parameters:
          apiVersion: npu.ascend-dra.io/v1alpha1
          kind: ClassRules
          min: {cores: 5, memory: 2Gi}
          max: {cores: 30, memory: 8Gi, devices: 1}
          policies: [fixed-share]
