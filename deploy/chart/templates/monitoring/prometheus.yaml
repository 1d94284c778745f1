{{- $monitoring := .Values.monitoring }}
{{- if include "ascend-dra.hasPrometheusOperator" . }}
{{- $labels := merge (include "ascend-dra.labels" . | fromYaml) ($monitoring.labels | default dict) }}
# A PodMonitor can take a token only from a Secret. Kubernetes fills this one in.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: ascend-dra-metrics-reader
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
  annotations: {kubernetes.io/service-account.name: ascend-dra-metrics-reader}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: ascend-dra
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ascend-dra}
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      authorization:
        credentials: {name: ascend-dra-metrics-reader, key: token}
      tlsConfig:
        serverName: ascend-dra-metrics
        ca:
          secret: {name: ascend-dra-metrics-tls, key: ca.crt}
      interval: {{ $monitoring.interval | quote }}
      # The labels namespace, pod and container name the tenant, never the driver's own pod.
      honorLabels: true
      relabelings:
        - {action: labeldrop, regex: namespace|pod|container}
        - {action: replace, targetLabel: job, replacement: ascend-dra}
        - {action: replace, targetLabel: component, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}
        # Keeps a node's series the same when the plugin's pod is replaced.
        - action: replace
          targetLabel: instance
          sourceLabels: [component, __meta_kubernetes_pod_node_name]
          regex: kubelet-plugin;(.+)
{{- if or $monitoring.alerts $monitoring.compatibleNames }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: ascend-dra
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  groups:
    {{- if $monitoring.alerts }}
    {{- (.Files.Get "monitoring/alerts.yaml" | fromYaml).groups | toYaml | nindent 4 }}
    {{- end }}
    {{- if $monitoring.compatibleNames }}
    {{- include "ascend-dra.compatibleNames" . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
