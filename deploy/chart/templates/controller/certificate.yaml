{{- $certManager := (.Values.webhookCertificate).certManager | default dict }}
{{- if $certManager.enabled }}
{{- if not $certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: ascend-dra
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: ascend-dra-webhook
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  secretName: {{ include "ascend-dra.issuedSecret" . | quote }}
  # A self-signed certificate needs a subject, or it has no issuer's name.
  subject: {organizations: [ascend-dra]}
  dnsNames: ["ascend-dra-controller.{{ .Release.Namespace }}.svc"]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {{ $certManager.issuerRef | default (dict "kind" "Issuer" "name" "ascend-dra") | toJson }}
{{- else if $certManager.issuerRef }}
  {{- fail "webhookCertificate.certManager.issuerRef has no effect while certManager.enabled is false; set that, or remove it" }}
{{- end }}
