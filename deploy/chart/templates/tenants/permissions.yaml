# Whoever may view a namespace may ask about it. The verb is create, but the webhook refuses all except a dry run.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-tenant
  labels:
    {{- include "ascend-dra.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [npu.ascend-dra.io], resources: [npuqueries], verbs: [create]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceclaimtemplates], verbs: [get, list, watch]}
---
# The controller reads the plugins' usage for a tenant's kubectl npu top.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ascend-dra-controller-top
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ascend-dra-top}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-controller, namespace: {{ .Release.Namespace | quote }}}
