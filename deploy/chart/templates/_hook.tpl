{{/*
A Job that runs one class of the controller as a hook, with rights of its own. Takes a dict: root, name, the hook's
events, the rules of its ClusterRole, the class and its arguments.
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
{{- $java := list "java" "-XX:MaxRAMPercentage=50" "-XX:TieredStopAtLevel=1" "-XX:-UsePerfData"
  "-cp" "/opt/ascend-dra/dra-controller/dra-controller.jar" (print "io.ascenddra.controller.plugins." .class) }}
spec: {{- include "ascend-dra.job" (dict "root" .root "name" "hook" "account" $name "command" (concat $java .arguments)) | nindent 2 }}
{{- end }}
