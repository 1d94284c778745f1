{{/*
The parts of the chart's pods. Each takes a dict: root, and the component's name and values. After `helm upgrade
--reuse-values`, a value that the earlier chart lacked is absent.
*/}}

{{/* The user's labels and annotations beside those in .own, which the user cannot replace. */}}
{{- define "ascend-dra.withUserMetadata" }}
  {{- $metadata := dict }}
  {{- range $field, $value := dict "labels" "podLabels" "annotations" "podAnnotations" }}
    {{- $own := get $.own $field | default dict }}
    {{- $users := get $.values $value | default dict }}
    {{- range keys $users | sortAlpha }}
      {{- if hasKey $own . }}
        {{- fail (printf "%s cannot have %s, which the chart sets on the pods of %s; remove it" $value . $.name) }}
      {{- end }}
    {{- end }}
    {{- $_ := set $metadata $field (merge dict $own $users) }}
  {{- end }}
  {{- toYaml $metadata }}
{{- end }}

{{- define "ascend-dra.podMetadata" }}
  {{- $labels := set (include "ascend-dra.labels" .root | fromYaml) "app.kubernetes.io/component" .name }}
  {{- /* The programs follow these two settings as they run. A change of any other has to restart them. */}}
  {{- $readOnce := omit (include "ascend-dra.settings" .root | fromYaml) "health" "prices" }}
  {{- $annotations := dict "checksum/settings" (toYaml $readOnce | sha256sum) "kubectl.kubernetes.io/default-container" .name }}
  {{- if and (eq .name "dra-controller") (.root.Values.scoring).token }}
    {{- $_ := set $annotations "checksum/scoring" (sha256sum .root.Values.scoring.token) }}
  {{- end }}
  {{- include "ascend-dra.withUserMetadata" (dict "name" .name "values" .values "own" (dict "labels" $labels "annotations" $annotations)) }}
{{- end }}

{{- define "ascend-dra.podPlacement" -}}
priorityClassName: {{ .values.priorityClassName | quote }}
nodeSelector: {{ .values.nodeSelector | toJson }}
tolerations: {{ .values.tolerations | toJson }}
imagePullSecrets: {{ .root.Values.image.pullSecrets | toJson }}
{{- end }}

{{- define "ascend-dra.driverImage" -}}
image: {{ include "ascend-dra.image" (dict "root" .root "repository" .root.Values.image.repository "digest" .root.Values.image.digest) }}
imagePullPolicy: {{ .root.Values.image.pullPolicy }}
resources: {{ .values.resources | toJson }}
{{- end }}

{{- define "ascend-dra.container" -}}
name: {{ .name }}
{{ include "ascend-dra.driverImage" . }}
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

{{/* The arguments that both programs have, as items of a list. */}}
{{- define "ascend-dra.arguments" -}}
- --settings
- /etc/ascend-dra/settings.yaml
- --pod=$(POD_NAME)
- --log-level={{ (.root.Values.logging).level | default "info" }}
- --log-format={{ (.root.Values.logging).format | default "text" }}
{{- end }}

{{/* Takes a list, which may be absent, and gives its items, to follow others. */}}
{{- define "ascend-dra.items" }}
  {{- with . }}{{ toYaml . }}{{ end }}
{{- end }}

{{/* The next two are for the controller and the Jobs, and pass the Pod Security level restricted. They take the root. */}}

{{- define "ascend-dra.podSecurityContext" }}
  {{- $users := dig "podSecurityContext" (dict "runAsUser" 65534 "runAsGroup" 65534) .Values.controller | default dict }}
  {{- mergeOverwrite (dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault")) $users | toJson }}
{{- end }}

{{- define "ascend-dra.securityContext" }}
  {{- $own := dict "readOnlyRootFilesystem" true "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) }}
  {{- mergeOverwrite $own (.Values.controller.securityContext | default dict) | toJson }}
{{- end }}

{{/*
The spec of a Job, whose pod is set up like the controller's. Takes a dict: root, name, command, and either the name of
its service account or that of a ConfigMap with settings.
*/}}
{{- define "ascend-dra.job" }}
{{- $values := .root.Values.controller }}
{{- $component := dict "root" .root "name" .name "values" $values -}}
backoffLimit: {{ if .account }}1{{ else }}0{{ end }}
activeDeadlineSeconds: 600
ttlSecondsAfterFinished: 3600
template:
  metadata: {{- include "ascend-dra.withUserMetadata" (dict "name" .name "values" $values "own" dict) | nindent 4 }}
  spec:
    restartPolicy: Never
    {{- if .account }}
    serviceAccountName: {{ .account }}
    {{- else }}
    automountServiceAccountToken: false
    {{- end }}
    {{- include "ascend-dra.podPlacement" $component | nindent 4 }}
    {{- /* An anti-affinity to the controller's replicas could leave the Job no node. */}}
    affinity: {{ pick ($values.affinity | default dict) "nodeAffinity" | toJson }}
    securityContext: {{ include "ascend-dra.podSecurityContext" .root }}
    containers:
      - name: {{ .name }}
        {{- include "ascend-dra.driverImage" $component | nindent 8 }}
        command: {{ toJson .command }}
        env: {{ $values.extraEnv | toJson }}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext: {{ include "ascend-dra.securityContext" .root }}
        volumeMounts:
          {{- if .settings }}
          - {name: settings, mountPath: /etc/ascend-dra, readOnly: true}
          {{- end }}
          {{- include "ascend-dra.items" $values.extraVolumeMounts | nindent 10 }}
    volumes:
      {{- with .settings }}
      - {name: settings, configMap: {name: {{ . }}}}
      {{- end }}
      {{- include "ascend-dra.items" $values.extraVolumes | nindent 6 }}
{{- end }}
