apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: ascend-dra
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
webhooks:
  {{- include "ascend-dra.capacityWebhooks" . | nindent 2 }}
  {{- include "ascend-dra.translatingWebhooks" . | nindent 2 }}
  {{- include "ascend-dra.volcanoWebhook" . | nindent 2 }}
  {{- include "ascend-dra.steeringWebhook" . | nindent 2 }}
  {{- include "ascend-dra.queryWebhook" . | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ascend-dra
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
webhooks:
  {{- include "ascend-dra.teamWebhooks" . | nindent 2 }}
  {{- include "ascend-dra.checkingWebhooks" . | nindent 2 }}
  {{- include "ascend-dra.variableWebhooks" . | nindent 2 }}
  {{- include "ascend-dra.claimUseWebhook" . | nindent 2 }}
