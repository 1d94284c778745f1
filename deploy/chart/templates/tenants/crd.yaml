apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: npuqueries.npu.ascend-dra.io
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  group: npu.ascend-dra.io
  scope: Namespaced
  names: {kind: NpuQuery, listKind: NpuQueryList, plural: npuqueries, singular: npuquery}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A question of kubectl npu about one namespace. It is answered in a dry run, and never stored.
          required: [spec, status]
          properties:
            spec:
              type: object
              required: [topic]
              properties:
                topic: {type: string, enum: [TOP, WHY, BILLING_TERMS, BILLING_RECORDS]}
                pod: {type: string, description: The pod to explain.}
                oldPods: {type: array, items: {type: string}, description: The UIDs of the pods that it is to replace.}
                selector: {type: string, description: Selects billing records by their labels.}
                page: {type: string, description: Where the last answer with billing records ended.}
            status:
              type: object
              properties:
                answer: {type: string, description: JSON that the controller writes.}
