{{/* Translation does the same for its pods. It may be skipped, so that other drivers' pods do not depend on the controller. */}}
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
