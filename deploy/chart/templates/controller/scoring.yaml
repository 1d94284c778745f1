{{- if (.Values.scoring).token }}
apiVersion: v1
kind: Secret
metadata:
  name: ascend-dra-scoring
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
data:
  token: {{ b64enc .Values.scoring.token | quote }}
---
{{- end }}
# The extender for kube-scheduler and Volcano. Its port is closed without a token. The Service always exists, so that
# the address in a scheduler's configuration stays valid.
apiVersion: v1
kind: Service
metadata:
  name: ascend-dra-scoring
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  selector:
    app.kubernetes.io/name: ascend-dra
    app.kubernetes.io/component: dra-controller
  # Each replica remembers the nodes that it ranked first for recent pods, so a scheduler should always call the same
  # one.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 80, targetPort: 8081}
