# A drain takes one replica at a time, so that the webhooks keep answering. A single replica can still be drained.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ascend-dra-controller
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: ascend-dra
      app.kubernetes.io/component: dra-controller
