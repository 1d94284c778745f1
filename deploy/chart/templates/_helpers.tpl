{{/* Objects have fixed names: the driver's name and its DeviceClasses allow one release in a cluster. */}}

{{- define "ascend-dra.labels" -}}
app.kubernetes.io/name: ascend-dra
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object that outlasts an uninstall. Takes its name. Only such objects lack the label instance. */}}
{{- define "ascend-dra.kept" -}}
name: {{ quote . }}
labels: {app.kubernetes.io/name: ascend-dra}
annotations: {helm.sh/resource-policy: keep, argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}
{{- end }}

{{/* The settings file: the user's settings, with paths on the simulated host if the simulator is enabled. */}}
{{- define "ascend-dra.settings" -}}
{{- $settings := deepCopy .Values.settings }}
{{- if .Values.simulator.enabled }}
  {{- $root := "/var/lib/ascend-dra-simulator" }}
  {{- $state := dict "hostPath" (print $root "/var/lib/ascend-sim") "containerPath" "/var/lib/ascend-sim" "writable" true }}
  {{- if ne ($settings.hostRoot | default "/") "/" }}
    {{- fail "settings.hostRoot cannot be set with simulator.enabled, which brings a host of its own; remove one" }}
  {{- end }}
  {{- $_ := set $settings "hostRoot" $root }}
  {{- $_ := set $settings "extraMounts" (append ($settings.extraMounts | default list) $state) }}
{{- end }}
{{- toYaml $settings }}
{{- end }}

{{/* Takes a dict: root, and either a repository with an optional digest or a full image name, which takes precedence. */}}
{{- define "ascend-dra.image" -}}
{{- $image := .root.Values.image }}
{{- $name := .name | default (printf "%s:%s" .repository ($image.tag | default .root.Chart.AppVersion)) }}
{{- $name = list $name .digest | compact | join "@" }}
{{- list ($image.registry | default "" | trimSuffix "/") $name | compact | join "/" | quote }}
{{- end }}

{{/* The Secret with a certificate for the webhooks that someone else issues. Empty if the controller serves its own. */}}
{{- define "ascend-dra.issuedSecret" }}
  {{- $values := .Values.webhookCertificate | default dict }}
  {{- if has $values.secretName (list "ascend-dra-tls" "ascend-dra-metrics-tls") }}
    {{- fail (printf "webhookCertificate.secretName cannot be %s, which the controller writes; choose another name" $values.secretName) }}
  {{- end }}
  {{- $values.secretName | default (ternary "ascend-dra-webhook-tls" "" (($values.certManager).enabled | default false)) }}
{{- end }}

{{/* A service account and the binding to its ClusterRole. Takes a dict: root, and the name that all three share. */}}
{{- define "ascend-dra.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .name }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" .root | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .name }}
  labels: {{- include "ascend-dra.labels" .root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .name }}, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}

{{/*
A binding that enforces a policy everywhere, then the head of that policy, up to its spec. Takes a dict: root, the name
that both share, and optionally the binding's paramRef and keep, which makes both survive an uninstall.
*/}}
{{- define "ascend-dra.enforcedPolicy" }}
{{- $metadata := dict "name" .name "labels" (include "ascend-dra.labels" .root | fromYaml) }}
{{- if .keep }}{{ $metadata = include "ascend-dra.kept" .name | fromYaml }}{{ end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
  {{- with .paramRef }}
  paramRef: {{ toJson . }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{- toYaml $metadata | nindent 2 }}
{{- end }}

{{/* A Job cannot be changed, so a hook's name depends on the values, for those who apply the output of helm template. */}}
{{- define "ascend-dra.jobName" -}}
{{ .name }}-{{ list .root.Values .root.Chart.Version .root.Chart.AppVersion | toJson | sha256sum | trunc 8 }}
{{- end }}
