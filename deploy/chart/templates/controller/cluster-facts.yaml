# The controller writes `layout: dynamic` or `layout: fixed` here, for people and for admission to read.
apiVersion: v1
kind: ConfigMap
metadata:
  name: ascend-dra-cluster
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
