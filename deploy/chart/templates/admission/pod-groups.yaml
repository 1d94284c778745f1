# A claim that is reserved for a PodGroup names no pod, so nothing could check which containers use its devices.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-no-group-claims") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims/status], operations: [UPDATE]}
  matchConditions:
    - name: a-group-joins
      expression: >-
        object.?status.?reservedFor.orValue([]).exists(consumer,
          consumer.resource == "podgroups" && !(consumer in oldObject.?status.?reservedFor.orValue([])))
  validations:
    - expression: '!object.status.?allocation.?devices.?results.orValue([]).exists(result, result.driver == "npu.ascend-dra.io")'
      message: >-
        an NPU claim cannot be reserved for a PodGroup; take it out of the PodGroup's resourceClaims,
        so that each pod of the group reserves its own
