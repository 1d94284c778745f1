apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: npuusages.npu.ascend-dra.io
spec:
  group: npu.ascend-dra.io
  scope: Cluster
  names: {kind: NpuUsage, listKind: NpuUsageList, plural: npuusages, singular: npuusage}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Node, type: string, jsonPath: .spec.node}
        - {name: State, type: string, jsonPath: '.metadata.labels.npu\.ascend-dra\.io/state'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: A record of NPU usage or of prices, from which kubectl npu usage makes its bills.
          required: [spec]
          properties:
            spec:
              type: object
              required: [format, data]
              properties:
                format: {type: integer, description: The version of the format of data.}
                node: {type: string, description: The node whose plugin writes this record. Absent in all others.}
                data: {type: string, format: byte, description: "The record as JSON, compressed with gzip."}
