# Kubernetes accepts any key in a ResourceQuota, so a misspelt one would silently limit nothing.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-quota-keys") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [resourcequotas], operations: [CREATE, UPDATE]}
  variables:
    - name: ours
      expression: object.?spec.?hard.orValue({}).filter(key, key.contains("ascend-dra.io/"))
    - name: unknown
      expression: variables.ours.filter(key, !key.matches("^npu[.]ascend-dra[.]io/(cards|cores|memory|spare-memory)$"))
    - name: unitless
      expression: >-
        ["npu.ascend-dra.io/memory", "npu.ascend-dra.io/spare-memory"].filter(key,
          quantity(object.?spec.?hard[?key].orValue("0")).isGreaterThan(quantity("0"))
          && quantity(object.?spec.?hard[?key].orValue("0")).isLessThan(quantity("1Mi")))
  validations:
    - expression: size(variables.unknown) == 0
      messageExpression: >-
        "spec.hard: " + variables.unknown[0] + " limits nothing; "
        + "use npu.ascend-dra.io/cards, npu.ascend-dra.io/cores, npu.ascend-dra.io/memory or npu.ascend-dra.io/spare-memory"
    - expression: size(variables.unitless) == 0
      messageExpression: >-
        "spec.hard: " + variables.unitless[0] + " is under 1Mi; give it a unit, as in 64Gi"
    - expression: size(variables.ours) == 0 || (!has(object.spec.scopes) && !has(object.spec.scopeSelector))
      messageExpression: >-
        "spec.hard: " + variables.ours[0] + " counts claims, which have no scope; move it to a ResourceQuota without scopes"
