{{- /* Marks every NpuNode as Stopped after `helm uninstall`, when neither the plugins nor the controller can. */}}
{{- $name := "ascend-dra-uninstall" }}
{{- $job := include "ascend-dra.jobName" (dict "root" . "name" $name) }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" }}
{{- $global := dict "name" $name "labels" (include "ascend-dra.labels" . | fromYaml) "annotations" $hook }}
{{- $namespaced := merge (dict "namespace" .Release.Namespace) $global -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $namespaced | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- toYaml $global | nindent 2 }}
rules:
  - {apiGroups: [npu.ascend-dra.io], resources: [npunodes], verbs: [list, update]}
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [ascend-dra-kubelet-plugin], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- toYaml $global | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
metadata: {{- toYaml (merge (dict "name" $job "annotations" (dict "helm.sh/hook-weight" "1")) $namespaced) | nindent 2 }}
spec:
  backoffLimit: 1
  activeDeadlineSeconds: 120
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "ascend-dra.podPlacement" (dict "root" . "values" .Values.controller) | nindent 6 }}
      containers:
        - name: uninstall
          image: {{ include "ascend-dra.image" (dict "root" . "repository" .Values.image.repository) }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          resources: {{ .Values.controller.resources | toJson }}
          command:
            - java
            - -XX:MaxRAMPercentage=50
            - -XX:TieredStopAtLevel=1
            - -XX:-UsePerfData
            - -cp
            - /opt/ascend-dra/dra-controller/dra-controller.jar
            - io.ascenddra.controller.plugins.Uninstall
            - {{ .Release.Namespace | quote }}
          securityContext: {{- include "ascend-dra.unprivileged" . | nindent 12 }}
