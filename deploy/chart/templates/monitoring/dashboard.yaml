{{- if .Values.monitoring.dashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: ascend-dra-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ascend-dra.labels" . | nindent 4 }}
    # Grafana's sidecar loads the ConfigMaps that have this label.
    grafana_dashboard: "1"
data:
  ascend-dra.json: |
    {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
