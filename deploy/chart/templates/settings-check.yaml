{{- /* Runs the new image's parser on the new settings before Helm changes anything. */}}
{{- $name := include "ascend-dra.jobName" (dict "root" . "name" "ascend-dra-check-settings") -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: ascend-dra-check-settings
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  settings.yaml: |
    {{- include "ascend-dra.settings" . | nindent 4 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
{{- $command := list "dra-controller" "--check-settings" "--settings" "/etc/ascend-dra/settings.yaml" "--namespace" .Release.Namespace "--pod" $name }}
spec: {{- include "ascend-dra.job" (dict "root" . "name" "check-settings" "settings" "ascend-dra-check-settings" "command" $command) | nindent 2 }}
