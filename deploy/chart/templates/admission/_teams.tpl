{{/* The webhooks for spreading, class rules and quotas. */}}

{{- define "ascend-dra.capacityWebhooks" -}}
# If this is skipped, the plugin refuses a share that has fewer processes than its class's minimum.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "class-processes" "timeout" 3) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: None
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims], operations: [CREATE]}
  matchConditions:
    - name: of-an-administrators-class
      expression: >-
        object.spec.?devices.?requests.orValue(null) != null && object.spec.devices.requests.exists(request,
          (has(request.exactly) ? [request.exactly] : request.?firstAvailable.orValue([])).exists(ask,
            !(ask.?deviceClassName.orValue("") in ["ascend-npu", "ascend-vnpu", "ascend-share", "ascend-spare"])))
# If this is skipped, a share or a vNPU that should be spread is packed, which is better than not running.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "seats" "timeout" 3) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: None
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims], operations: [CREATE]}
  matchConditions:
    - name: made-for-a-pod
      expression: has(object.metadata.ownerReferences)
    - name: not-only-cards-or-spare-capacity
      expression: >-
        object.spec.?devices.?requests.orValue(null) != null && object.spec.devices.requests.exists(request,
          (has(request.exactly) ? [request.exactly] : request.?firstAvailable.orValue([])).exists(ask,
            !(ask.?deviceClassName.orValue("") in ["ascend-npu", "ascend-spare"])))
{{- end }}

{{- define "ascend-dra.teamWebhooks" -}}
# The plugin enforces the rules too, so this only makes the refusal come sooner.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "class-rules" "timeout" 3) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: None
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaimtemplates], operations: [CREATE]}
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [deviceclasses], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: a-template-or-a-class-with-our-parameters
      expression: >-
        request.kind.kind != "DeviceClass" || object.spec.?config.orValue([]).exists(config, {{ include "ascend-dra.isOurConfig" . }})
# The controller moves the namespaces that have an NPU quota from the next webhook to this one, and copies its rules.
# Only those namespaces therefore depend on the controller.
{{- $forNpus := include "ascend-dra.isForNpus" . }}
{{- $creations := list
  (dict "apiGroups" (list "resource.k8s.io") "apiVersions" (list "v1") "resources" (list "resourceclaims") "operations" (list "CREATE"))
  (dict "apiGroups" (list "") "apiVersions" (list "v1") "resources" (list "pods") "operations" (list "CREATE")) }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "quotas") | nindent 2 }}
  failurePolicy: Fail
  sideEffects: NoneOnDryRun
  matchConditions:
    - {name: asks-for-an-npu, expression: {{ toJson $forNpus }}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "new-quotas" "timeout" 5) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: NoneOnDryRun
  rules: {{ toJson $creations }}
  matchConditions:
    - {name: asks-for-an-npu, expression: {{ toJson $forNpus }}}
# These may be for another driver, so they never wait for the controller. The next webhook checks those that get NPUs.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "other-claims" "timeout" 5) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: NoneOnDryRun
  rules: {{ toJson $creations }}
  matchConditions:
    - name: has-or-is-a-claim
      {{- /* A class can answer to any extended resource name. */}}
      {{- $byClass := include "ascend-dra.asksFor" (dict "pod" "object" "names" "/") }}
      expression: {{ printf `request.kind.kind != "Pod" || has(object.spec.resourceClaims) || %s` $byClass | toJson }}
    - {name: not-checked-above, expression: {{ printf "!(%s)" $forNpus | toJson }}}
# The controller narrows this to the namespaces that have an NPU quota. See also new-quotas.yaml.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "allocations") | nindent 2 }}
  failurePolicy: Fail
  sideEffects: NoneOnDryRun
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims/status], operations: [UPDATE]}
  matchConditions:
    - {name: allocates-npus, expression: {{ include "ascend-dra.allocatesNpus" . | toJson }}}
{{- end }}

{{/* CEL: whether a pod or a claim is certain to be for NPUs. */}}
{{- define "ascend-dra.isForNpus" -}}
{{- $names := print (include "ascend-dra.legacyNames" .) "|^deviceclass[.]resource[.]kubernetes[.]io/ascend-(npu|vnpu|share|spare)$" -}}
request.kind.kind == "Pod"
  ? "npu.ascend-dra.io/translated" in object.metadata.?annotations.orValue({})
    || {{ include "ascend-dra.asksFor" (dict "pod" "object" "names" $names) }}
  : object.spec.?devices.?requests.orValue(null) != null && object.spec.devices.requests.exists(request,
    (has(request.exactly) ? [request.exactly] : request.?firstAvailable.orValue([])).exists(ask,
      ask.deviceClassName in ["ascend-npu", "ascend-vnpu", "ascend-share", "ascend-spare"]))
{{- end }}

{{/* CEL: whether an update of a claim's status gives it NPUs. */}}
{{- define "ascend-dra.allocatesNpus" -}}
!oldObject.?status.?allocation.hasValue()
  && object.?status.?allocation.?devices.?results.orValue([]).exists(result, result.driver == "npu.ascend-dra.io")
{{- end }}
