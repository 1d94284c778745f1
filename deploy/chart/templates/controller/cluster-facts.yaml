# The controller writes the layout and the state of steering here, for people and for admission to read.
apiVersion: v1
kind: ConfigMap
metadata:
  name: ascend-dra-cluster
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
