{{/* A regular expression for the legacy resources: Huawei's prefixes, and the names that the settings add. */}}
{{- define "ascend-dra.legacyNames" -}}
{{- $names := list "huawei[.]com/(ascend|vnpu|npu)" }}
{{- range keys (dig "legacy" "names" dict .Values.settings | default dict) | sortAlpha }}
  {{- $names = append $names (print (regexQuoteMeta .) "(-memory|-core)?$") }}
{{- end -}}
(?i)^({{ join "|" $names }})
{{- end }}

{{/*
CEL: whether a pod requests a matching resource. Takes a dict: pod, a CEL expression, and names, a regular expression.
*/}}
{{- define "ascend-dra.asksFor" -}}
({{ .pod }}.?spec.?containers.orValue([]) + {{ .pod }}.?spec.?initContainers.orValue([])).exists(container,
  [container.?resources.?limits.orValue({}), container.?resources.?requests.orValue({})].exists(amounts,
    amounts.exists(name, name.matches({{ toJson .names }}) && string(amounts[name]) != "0")))
{{- end }}

{{/* Where translation applies: the administrator's selectors, except objects with the opt-out label. */}}
{{- define "ascend-dra.translationScope" -}}
{{- $optOut := dict "key" "npu.ascend-dra.io/translate" "operator" "NotIn" "values" (list "false") }}
{{- $given := dict "namespaceSelector" .Values.translation.namespaceSelector "objectSelector" .Values.translation.podSelector }}
{{- range $field, $selector := $given }}
{{- $selector = $selector | default dict }}
{{ $field }}:
  matchLabels: {{ $selector.matchLabels | default dict | toJson }}
  matchExpressions: {{ append ($selector.matchExpressions | default list) $optOut | toJson }}
{{- end }}
{{- end }}

{{- define "ascend-dra.translatingWebhooks" -}}
{{- $names := include "ascend-dra.legacyNames" . }}
{{- $asks := include "ascend-dra.asksFor" (dict "pod" "object" "names" $names) }}
{{- $marked := `"npu.ascend-dra.io/translated" in %s.metadata.?annotations.orValue({})` -}}
# Ignores the selectors, because such a pod has no legacy resource left for another plugin to serve.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "translated-pods") | nindent 2 }}
  sideEffects: NoneOnDryRun
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: copied-or-applied-again
      expression: {{ printf `request.operation == "CREATE" ? %s : %s && %s` (printf $marked "object") (printf $marked "oldObject") $asks | toJson }}
{{- if .Values.translation.enabled }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "legacy-pods") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  reinvocationPolicy: IfNeeded
  sideEffects: NoneOnDryRun
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - {name: asks-for-an-npu, expression: {{ toJson $asks }}}
# A name that only resembles a legacy one may be another device's, so its pod is admitted when the controller is down.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "misspelt-pods") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  sideEffects: NoneOnDryRun
  failurePolicy: Ignore
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - name: nearly-asks-for-an-npu
      expression: {{ include "ascend-dra.asksFor" (dict "pod" "object" "names" "(?i)huawei|ascend|npu") | toJson }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "volcano-jobs") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  sideEffects: None
  rules:
    - {apiGroups: [batch.volcano.sh], apiVersions: [v1alpha1], resources: [jobs], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: asks-for-an-npu
      expression: {{ printf "object.?spec.?tasks.orValue([]).exists(task, has(task.template) && %s)" (include "ascend-dra.asksFor" (dict "pod" "task.template" "names" $names)) | toJson }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "ascend-jobs") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  sideEffects: None
  rules:
    - {apiGroups: [mindxdl.gitee.com], apiVersions: [v1], resources: [ascendjobs], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: asks-for-an-npu
      expression: {{ printf "object.?spec.?replicaSpecs.orValue({}).exists(role, %s)" (include "ascend-dra.asksFor" (dict "pod" "object.spec.replicaSpecs[role].?template" "names" $names)) | toJson }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "pod-groups") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  sideEffects: None
  rules:
    - {apiGroups: [scheduling.volcano.sh], apiVersions: [v1beta1], resources: [podgroups], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: waits-for-an-npu
      expression: {{ printf "object.?spec.?minResources.orValue({}).exists(name, name.matches(%s))" (toJson $names) | toJson }}
{{- end }}
{{- end }}

{{/* These webhooks only report a refusal earlier, so they are skipped when the controller is down. */}}
{{- define "ascend-dra.checkingWebhooks" -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "claim-sizes") | nindent 2 }}
  sideEffects: None
  failurePolicy: Ignore
  objectSelector:
    matchExpressions: [{key: npu.ascend-dra.io/translated, operator: DoesNotExist}]
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims, resourceclaimtemplates], operations: [CREATE]}
  matchConditions:
    - name: not-made-from-a-template
      expression: '!("resource.kubernetes.io/pod-claim-name" in object.metadata.?annotations.orValue({}))'
    - name: of-a-class-like-ours
      expression: >-
        (has(object.spec.spec) ? object.spec.spec : object.spec).devices.?requests.orValue([]).exists(request,
          (has(request.exactly) ? [request.exactly] : request.firstAvailable).exists(ask,
            ask.deviceClassName.matches("(?i)ascend|npu")))
- {{- include "ascend-dra.webhook" (dict "root" . "name" "privileged-pods") | nindent 2 }}
  sideEffects: None
  failurePolicy: Ignore
  {{- include "ascend-dra.podsAndWorkloads" . | nindent 2 }}
  matchConditions:
    - name: privileged-with-a-device
      expression: >-
        {{ include "ascend-dra.podSpecOf" . }}.exists(pod, (pod.containers + pod.?initContainers.orValue([])).exists(container,
          container.?securityContext.?privileged.orValue(false)
          && (has(container.resources.claims) || container.resources.?limits.orValue({}).exists(name, name.contains("/")))))
{{- if .Values.translation.enabled }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "untranslated-pods") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  sideEffects: None
  failurePolicy: Ignore
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  matchConditions:
    - name: still-asks-for-an-npu
      expression: {{ include "ascend-dra.asksFor" (dict "pod" "object" "names" (include "ascend-dra.legacyNames" .)) | toJson }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "legacy-workloads") | nindent 2 }}
  {{- include "ascend-dra.translationScope" . | indent 2 }}
  sideEffects: None
  failurePolicy: Ignore
  rules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets, replicasets], operations: [CREATE, UPDATE]}
    - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
  matchConditions:
    - {name: written-by-a-person, expression: '!has(object.metadata.ownerReferences)'}
    - name: asks-for-an-npu
      {{- $pod := "(has(object.spec.jobTemplate) ? object.spec.jobTemplate : object).spec.template" }}
      {{- $names := print (include "ascend-dra.legacyNames" .) "|huawei|ascend|npu" }}
      expression: {{ include "ascend-dra.asksFor" (dict "pod" $pod "names" $names) | toJson }}
{{- end }}
{{- end }}
