# For reservations, preemption and the labels of nodes, and to read the queues of Volcano.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-priority
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues, podgroups], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ascend-dra-priority
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ascend-dra-priority}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-controller, namespace: {{ .Release.Namespace | quote }}}
---
# RBAC cannot limit a patch to one taint and four labels.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-own-taint") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE]}
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-controller"
  variables:
    - name: labels
      expression: '[object.metadata.?labels.orValue({}), oldObject.metadata.?labels.orValue({})]'
  validations:
    - expression: >-
        variables.labels.all(labels, labels.all(key, variables.labels[0][?key] == variables.labels[1][?key]
          || key in ["npu.ascend-dra.io/model", "npu.ascend-dra.io/chip-count", "npu.ascend-dra.io/driver-version",
            "npu.ascend-dra.io/super-pod"]))
      reason: Forbidden
      message: the controller may change only the labels model, chip-count, driver-version and super-pod under npu.ascend-dra.io/
    - expression: >-
        ["annotations", "finalizers", "ownerReferences"].all(field,
          dyn(object.metadata)[?field] == dyn(oldObject.metadata)[?field])
        && [[object.spec, oldObject.spec], [oldObject.spec, object.spec]].all(pair,
          dyn(pair[0]).all(field, field == "taints" || dyn(pair[0])[?field] == dyn(pair[1])[?field]))
        && object.spec.?taints.orValue([]).filter(taint, taint.key != "npu.ascend-dra.io/starting" || taint.effect != "NoSchedule")
          == oldObject.spec.?taints.orValue([]).filter(taint, taint.key != "npu.ascend-dra.io/starting")
      reason: Forbidden
      message: the controller may change only the taint npu.ascend-dra.io/starting:NoSchedule of a node
