{{- if ne (toString (.Values.networkPolicy).enabled) "false" }}
# Admits only the ports that authenticate their callers. A pod's own node can always reach it, for the probes. No
# selector finds the API server on every cluster, so by default any source is allowed.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ascend-dra
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: ascend-dra}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: 8443}
        - {protocol: TCP, port: 9443}
        {{- if (.Values.scoring).token }}
        - {protocol: TCP, port: 8081}
        {{- end }}
      {{- with (.Values.networkPolicy).from }}
      from: {{ toJson . }}
      {{- end }}
{{- end }}
