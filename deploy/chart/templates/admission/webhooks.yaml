apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: ascend-dra
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
webhooks: []
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ascend-dra
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
webhooks: []
