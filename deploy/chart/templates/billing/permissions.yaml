apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-controller-billing
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [npu.ascend-dra.io], resources: [npuusages], verbs: [get, list, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-kubelet-plugin-billing
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [npu.ascend-dra.io], resources: [npuusages], verbs: [list, create, patch]}
  # For the time at which a pod ended, and for its labels.
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  # For the kubelet's last heartbeat.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
  {{- if dig "billing" "namespaceLabels" list .Values.settings }}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  {{- end }}
{{- range $account := list "ascend-dra-controller" "ascend-dra-kubelet-plugin" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $account }}-billing
  labels: {{- include "ascend-dra.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $account }}-billing}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
---
# RBAC cannot tell one node's plugin from another's, but the token of a pod names its node.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-own-usage") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [npu.ascend-dra.io], apiVersions: ["*"], resources: [npuusages], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: by-the-plugin
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-kubelet-plugin"
  variables:
    - name: node
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
  validations:
    - expression: >-
        variables.node != "" && object.metadata.name.contains("-node-") && object.spec.?node.orValue("") == variables.node
          && (oldObject == null || oldObject.spec.?node.orValue("") == variables.node)
      reason: Forbidden
      message: a plugin may write only its own node's usage, with the token that is mounted in its pod
