{{/* Translation does the same for its pods. If this is skipped, only Volcano's own count limits the pod's Queue. */}}
{{- define "ascend-dra.volcanoWebhook" -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "volcano-pods" "timeout" 5) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: None
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - name: has-claims-for-volcano
      expression: object.spec.?schedulerName.orValue("") == "volcano" && has(object.spec.resourceClaims)
{{- end }}
