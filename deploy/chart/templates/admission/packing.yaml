# Refuses an invalid packing annotation, which would otherwise silently mean binpack.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-packing") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  variables:
    - name: annotations
      expression: object.metadata.?annotations.orValue({})
    - name: wrong
      expression: >-
        variables.annotations.filter(key, key.matches("(?i)^npu[.]ascend-dra[.]io/.*(pack|spread)")
          && !(key in ["npu.ascend-dra.io/node-packing", "npu.ascend-dra.io/chip-packing"]
            && variables.annotations[key].trim().lowerAscii() in ["binpack", "spread"]))
  validations:
    - expression: size(variables.wrong) == 0
      messageExpression: >-
        "annotation " + variables.wrong[0] + " is not understood; "
        + "set npu.ascend-dra.io/node-packing or npu.ascend-dra.io/chip-packing to binpack or spread"
