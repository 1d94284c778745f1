# The controller keeps the certificate of both programs' metrics ports here. Scrapers trust the key ca.crt.
apiVersion: v1
kind: Secret
metadata:
  name: ascend-dra-metrics-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ascend-dra-metrics-server
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [ascend-dra-metrics-tls], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ascend-dra-metrics-server
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ascend-dra-metrics-server}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-kubelet-plugin, namespace: {{ .Release.Namespace | quote }}}
---
# Both programs ask the API server who a caller is, and what it may read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ascend-dra-auth-delegator
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: system:auth-delegator}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-kubelet-plugin, namespace: {{ .Release.Namespace | quote }}}
  - {kind: ServiceAccount, name: ascend-dra-controller, namespace: {{ .Release.Namespace | quote }}}
{{- range $name, $paths := dict "ascend-dra-metrics-reader" "/metrics" "ascend-dra-top" "/v1/use, /v1/ledger" }}
---
{{ include "ascend-dra.account" (dict "root" $ "name" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "ascend-dra.labels" $ | nindent 4 }}
rules:
  - {nonResourceURLs: [{{ $paths }}], verbs: [get]}
{{- end }}
---
# Bind users to this Role to let kubectl npu top show them every namespace's usage.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ascend-dra-top
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [ascend-dra-top], verbs: [create]}
  - {apiGroups: [""], resources: [pods/proxy], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ascend-dra-reservations], verbs: [get]}
