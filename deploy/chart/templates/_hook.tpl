{{/*
A Job that runs one class of the controller as a hook, with rights of its own. Takes a dict: root, name, the hook's
events, the rules of its ClusterRole, the class and its argument.
*/}}
{{- define "ascend-dra.hook" }}
{{- $name := .name }}
{{- $job := include "ascend-dra.jobName" (dict "root" .root "name" $name) }}
{{- $hook := dict "helm.sh/hook" .events "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" }}
{{- $global := dict "name" $name "labels" (include "ascend-dra.labels" .root | fromYaml) "annotations" $hook }}
{{- $namespaced := merge (dict "namespace" .root.Release.Namespace) $global -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $namespaced | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- toYaml $global | nindent 2 }}
rules: {{ toJson .rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- toYaml $global | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .root.Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
metadata: {{- toYaml (merge (dict "name" $job "annotations" (dict "helm.sh/hook-weight" "1" "helm.sh/hook-output-log-policy" "hook-failed")) $namespaced) | nindent 2 }}
spec:
  backoffLimit: 1
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "ascend-dra.podPlacement" (dict "root" .root "values" .root.Values.controller) | nindent 6 }}
      containers:
        - name: hook
          image: {{ include "ascend-dra.image" (dict "root" .root "repository" .root.Values.image.repository) }}
          imagePullPolicy: {{ .root.Values.image.pullPolicy }}
          resources: {{ .root.Values.controller.resources | toJson }}
          command:
            - java
            - -XX:MaxRAMPercentage=50
            - -XX:TieredStopAtLevel=1
            - -XX:-UsePerfData
            - -cp
            - /opt/ascend-dra/dra-controller/dra-controller.jar
            - io.ascenddra.controller.plugins.{{ .class }}
            - {{ quote .argument }}
          securityContext: {{- include "ascend-dra.unprivileged" .root | nindent 12 }}
{{- end }}
