# Kubernetes refuses a pod whose RuntimeClass is missing before any webhook sees it, and HAMi's manifests name this one.
# Translation then removes the name from the pod. An existing RuntimeClass is not changed.
{{- $found := lookup "node.k8s.io/v1" "RuntimeClass" "" "ascend" }}
{{- $foreign := and $found (ne (dig "metadata" "labels" "app.kubernetes.io/name" "" $found) "ascend-dra") }}
{{- if and .Values.translation.enabled .Values.translation.runtimeClass (not $foreign) }}
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: ascend
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
handler: runc
{{- end }}
