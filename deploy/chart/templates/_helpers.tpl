{{/* Objects have fixed names: the driver's name and its DeviceClasses allow one release in a cluster. */}}

{{- define "ascend-dra.labels" -}}
app.kubernetes.io/name: ascend-dra
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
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

{{/* Takes a dict: root, and either a repository or a full image name. The full name takes precedence. */}}
{{- define "ascend-dra.image" -}}
{{- $image := .root.Values.image }}
{{- $name := .name | default (printf "%s:%s" .repository ($image.tag | default .root.Chart.AppVersion)) }}
{{- list ($image.registry | default "" | trimSuffix "/") $name | compact | join "/" | quote }}
{{- end }}

{{/* The next three take a dict: root, and the component's name and values. */}}

{{- define "ascend-dra.podMetadata" -}}
labels:
  {{- include "ascend-dra.labels" .root | nindent 2 }}
  app.kubernetes.io/component: {{ .name }}
annotations:
  # The programs read their settings once, so a change has to restart them.
  checksum/settings: {{ include "ascend-dra.settings" .root | sha256sum }}
  {{- if and (eq .name "dra-controller") (.root.Values.scoring).token }}
  checksum/scoring: {{ sha256sum .root.Values.scoring.token }}
  {{- end }}
  kubectl.kubernetes.io/default-container: {{ .name }}
{{- end }}

{{- define "ascend-dra.podPlacement" -}}
priorityClassName: {{ .values.priorityClassName | quote }}
nodeSelector: {{ .values.nodeSelector | toJson }}
tolerations: {{ .values.tolerations | toJson }}
imagePullSecrets: {{ .root.Values.image.pullSecrets | toJson }}
{{- end }}

{{- define "ascend-dra.container" -}}
name: {{ .name }}
image: {{ include "ascend-dra.image" (dict "root" .root "repository" .root.Values.image.repository) }}
imagePullPolicy: {{ .root.Values.image.pullPolicy }}
resources: {{ .values.resources | toJson }}
# The default path is under /dev, which the plugin mounts from the host.
terminationMessagePath: /run/termination-log
terminationMessagePolicy: FallbackToLogsOnError
ports:
  - {name: http, containerPort: 8080}
  - {name: metrics, containerPort: 9443}
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 180
livenessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  periodSeconds: 1
  failureThreshold: 6
  timeoutSeconds: 5
{{- end }}

{{- define "ascend-dra.unprivileged" -}}
runAsNonRoot: true
runAsUser: 65534
runAsGroup: 65534
readOnlyRootFilesystem: true
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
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
{{- if .keep }}{{ $_ := set $metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}{{ end -}}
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
