apiVersion: v1
kind: ConfigMap
metadata:
  name: ascend-dra-settings
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
data:
  settings.yaml: |
    {{- include "ascend-dra.settings" . | nindent 4 }}
