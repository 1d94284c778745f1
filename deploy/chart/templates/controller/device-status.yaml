# The controller describes prepared devices in their claims' status.devices.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-device-status
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/status], verbs: [patch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/driver], resourceNames: [npu.ascend-dra.io], verbs: ["arbitrary-node:patch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ascend-dra-device-status
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ascend-dra-device-status}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-controller, namespace: {{ .Release.Namespace | quote }}}
---
# Before Kubernetes 1.36, RBAC cannot tell the parts of a claim's status apart.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-own-device-status") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims/status], operations: [UPDATE]}
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-controller"
  validations:
    - expression: >-
        object.?status.?allocation == oldObject.?status.?allocation && object.?status.?reservedFor == oldObject.?status.?reservedFor
        && object.?status.?devices.orValue([]).filter(device, device.driver != "npu.ascend-dra.io")
          == oldObject.?status.?devices.orValue([]).filter(device, device.driver != "npu.ascend-dra.io")
      reason: Forbidden
      message: the controller may change only the entries of npu.ascend-dra.io in status.devices
