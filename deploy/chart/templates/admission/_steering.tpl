{{/* Follows translation, which gives a pod its claims. If it is skipped, the pod still turns steering on, but later. */}}
{{- define "ascend-dra.steeringWebhook" -}}
{{- if has (toString .Values.settings.steering) (list "auto" "<nil>") -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "steering-gate" "timeout" 5) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: None
  reinvocationPolicy: IfNeeded
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    # Whatever its scheduler: a later webhook may set that, and only a webhook that has matched is called again.
    - name: to-be-scheduled
      expression: "!has(object.spec.nodeName)"
    - name: may-ask-for-an-npu
      expression: {{ printf "has(object.spec.resourceClaims) || %s" (include "ascend-dra.asksFor" (dict "pod" "object" "names" "/")) | toJson }}
{{- end }}
{{- end }}
