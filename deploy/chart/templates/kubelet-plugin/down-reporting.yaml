# The controller marks the NpuNode of a plugin that is down.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-down-reporting
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [npu.ascend-dra.io], resources: [npunodes], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ascend-dra-down-reporting
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ascend-dra-down-reporting}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-controller, namespace: {{ .Release.Namespace | quote }}}
