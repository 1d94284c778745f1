{{/*
What every webhook has in common. Takes a dict: root, and the name, which is also its path in the controller's Webhooks.
The controller fills in caBundle, and the path with its token, so no manifest holds a secret. Each webhook adds rules,
sideEffects, and matchConditions that leave out whatever asks for no NPU, so that such objects never depend on the controller.
*/}}
{{- define "ascend-dra.webhook" -}}
name: {{ .name }}.npu.ascend-dra.io
admissionReviewVersions: [v1]
clientConfig:
  service:
    name: ascend-dra-controller
    namespace: {{ .root.Release.Namespace | quote }}
    {{- /* Replicas that write no path need theirs until this upgrade has replaced them. */}}
    {{- $live := lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" "ascend-dra" }}
    {{- if and $live.webhooks (regexMatch "^/[a-z-]+$" (dig "clientConfig" "service" "path" "" (first $live.webhooks))) }}
    path: /{{ .name }}
    {{- end }}
timeoutSeconds: {{ .timeout | default 15 }}
{{- end }}
