{{- if (.Values.settings.spare).enabled }}
# The plugin evicts borrowers itself, so that this works while the controller is down.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-lending
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ascend-dra-lending
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ascend-dra-lending}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-kubelet-plugin, namespace: {{ .Release.Namespace | quote }}}
---
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-own-pods") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/status], operations: [UPDATE]}
  matchConditions:
    - name: by-the-plugin
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-kubelet-plugin"
  variables:
    - name: node
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
  validations:
    - expression: variables.node != "" && oldObject.spec.?nodeName.orValue("") == variables.node && has(oldObject.spec.resourceClaims)
      reason: Forbidden
      message: the plugin may evict only the pods of its own node that have claims
    - expression: >-
        request.operation == "DELETE" ||
        (object.metadata.?labels == oldObject.metadata.?labels &&
         object.metadata.?annotations == oldObject.metadata.?annotations &&
         object.metadata.?finalizers == oldObject.metadata.?finalizers &&
         dyn(object.status).all(key, key == "conditions" || dyn(object.status)[?key] == dyn(oldObject.status)[?key]) &&
         dyn(oldObject.status).all(key, key in dyn(object.status)) &&
         object.status.conditions.filter(c, c.type != "DisruptionTarget") ==
         oldObject.status.?conditions.orValue([]).filter(c, c.type != "DisruptionTarget"))
      reason: Forbidden
      message: the plugin may change only a pod's condition DisruptionTarget
{{- end }}
