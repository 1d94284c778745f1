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
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      {{- include "ascend-dra.podPlacement" (dict "root" . "values" .Values.controller) | nindent 6 }}
      containers:
        - name: check-settings
          image: {{ include "ascend-dra.image" (dict "root" . "repository" .Values.image.repository) }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [dra-controller]
          args: [--check-settings, --settings, /etc/ascend-dra/settings.yaml, --namespace, {{ .Release.Namespace | quote }}, --pod, {{ $name }}]
          resources: {{ .Values.controller.resources | toJson }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext: {{- include "ascend-dra.unprivileged" . | nindent 12 }}
          volumeMounts:
            - {name: settings, mountPath: /etc/ascend-dra, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: ascend-dra-check-settings}
