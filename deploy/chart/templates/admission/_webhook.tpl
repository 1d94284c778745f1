{{/*
What every webhook has in common. Takes a dict: root, and the name, which is also its path in the controller's Webhooks.
The controller fills in caBundle. Each webhook adds rules, sideEffects, and matchConditions that leave out whatever asks
for no NPU, so that such objects never depend on the controller.
*/}}
{{- define "ascend-dra.webhook" -}}
name: {{ .name }}.npu.ascend-dra.io
admissionReviewVersions: [v1]
clientConfig:
  service: {name: ascend-dra-controller, namespace: {{ .root.Release.Namespace | quote }}, path: /{{ .name }}}
timeoutSeconds: {{ .timeout | default 15 }}
{{- end }}
