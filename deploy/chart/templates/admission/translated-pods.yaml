# Quotas are charged from the annotation, and the label keeps the pod's ResourceClaimTemplates from being collected.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-translated-pods") }}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: npu.ascend-dra.io/translated, operator: Exists}]
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
  validations:
    - expression: >-
        object.metadata.?annotations[?"npu.ascend-dra.io/translated"] == oldObject.metadata.?annotations[?"npu.ascend-dra.io/translated"]
        && object.metadata.?labels[?"npu.ascend-dra.io/translated"] == oldObject.metadata.?labels[?"npu.ascend-dra.io/translated"]
      message: the label and the annotation npu.ascend-dra.io/translated cannot change; to ask for another NPU, make a new pod
---
# RBAC cannot limit a patch to annotations, nor a delete to the controller's own objects.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-translation-writes") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaimtemplates], operations: [UPDATE, DELETE]}
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-controller"
  variables:
    - name: keepsOwn
      expression: >-
        "npu.ascend-dra.io/translated" in oldObject.metadata.?labels.orValue({})
        && (object == null || (object.spec == oldObject.spec && object.metadata.labels == oldObject.metadata.labels))
    - name: changesOwnScheduling
      expression: >-
        request.kind.kind == "Pod"
        && object.metadata.?labels == oldObject.metadata.?labels && object.metadata.?annotations == oldObject.metadata.?annotations
        && oldObject.spec.?schedulingGates.orValue([]).all(gate,
          gate.name.startsWith("npu.ascend-dra.io/") || gate in object.spec.?schedulingGates.orValue([]))
        && object.spec.?tolerations.orValue([]).all(toleration,
          toleration.?key.orValue("") == "npu.ascend-dra.io/starting" || toleration in oldObject.spec.?tolerations.orValue([]))
        && object.spec.all(field,
          field in ["schedulingGates", "tolerations"] || (field in oldObject.spec && object.spec[field] == oldObject.spec[field]))
  validations:
    - expression: variables.keepsOwn || variables.changesOwnScheduling
      reason: Forbidden
      message: >-
        the controller may only annotate the pods that it translated, keep the templates that it made for them,
        remove its own scheduling gates and add a toleration of its own taint
---
# A translated pod is charged what its annotation says, so a team must not write the template that the pod names. Whoever
# may change the namespace's quotas can, as when a backup is restored.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-translated-templates") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaimtemplates], operations: [CREATE]}
  matchConditions:
    - name: named-as-by-translation
      expression: object.metadata.name.matches("^ascend-dra-[0-9a-f]{16}$")
  validations:
    - expression: >-
        request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-controller"
        || authorizer.group("").resource("resourcequotas").namespace(request.namespace).check("update").allowed()
      reason: Forbidden
      message: names of this form are for the templates of translated pods, which the controller creates; choose another name
