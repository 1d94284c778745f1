{{/* Answers the queries of kubectl npu. */}}
{{- define "ascend-dra.queryWebhook" -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "queries") | nindent 2 }}
  failurePolicy: Fail
  sideEffects: None
  rules:
    - {apiGroups: [npu.ascend-dra.io], apiVersions: [v1alpha1], resources: [npuqueries], operations: [CREATE]}
{{- end }}
