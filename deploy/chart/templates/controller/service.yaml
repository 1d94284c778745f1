apiVersion: v1
kind: Service
metadata:
  name: ascend-dra-controller
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  selector:
    app.kubernetes.io/name: ascend-dra
    app.kubernetes.io/component: dra-controller
  ports:
    - {name: https, port: 443, targetPort: 8443}
---
# The controller creates its certificates, stores them here and renews them. Other clients trust the key ca.crt.
apiVersion: v1
kind: Secret
metadata:
  name: ascend-dra-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
