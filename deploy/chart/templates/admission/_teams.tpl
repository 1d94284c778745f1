{{/* The webhooks for spreading, class rules and quotas. */}}

{{/*
If this webhook is skipped, a share or a vNPU that should be spread is packed, which is better than not running.
*/}}
{{- define "ascend-dra.seatsWebhook" -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "seats" "timeout" 3) | nindent 2 }}
  failurePolicy: Ignore
  sideEffects: None
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims], operations: [CREATE]}
  matchConditions:
    - name: made-for-a-pod
      expression: has(object.metadata.ownerReferences)
    - name: not-only-cards
      expression: >-
        object.spec.?devices.?requests.orValue(null) != null && object.spec.devices.requests.exists(request,
          (has(request.exactly) ? [request.exactly] : request.?firstAvailable.orValue([])).exists(ask,
            ask.?deviceClassName.orValue("") != "ascend-npu"))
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
- {{- include "ascend-dra.webhook" (dict "root" . "name" "quotas") | nindent 2 }}
  failurePolicy: Fail
  {{- include "ascend-dra.quotaWebhook" . | nindent 2 }}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "new-quotas" "timeout" 5) | nindent 2 }}
  failurePolicy: Ignore
  rules:
    - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims], operations: [CREATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  {{- include "ascend-dra.quotaWebhook" . | nindent 2 }}
{{- end }}

{{- define "ascend-dra.quotaWebhook" -}}
sideEffects: NoneOnDryRun
matchConditions:
  # Only the first of the two webhooks gets claims' status updates, and only the update that allocates NPUs.
  - name: creates-or-allocates
    expression: >-
      request.operation == "CREATE" || (!oldObject.?status.?allocation.hasValue()
        && object.?status.?allocation.?devices.?results.orValue([]).exists(result, result.driver == "npu.ascend-dra.io"))
  - name: may-ask-for-an-npu
    {{- $legacy := include "ascend-dra.asksFor" (dict "pod" "object" "names" (print (include "ascend-dra.legacyNames" .) "|^deviceclass[.]resource[.]kubernetes[.]io/")) }}
    expression: {{ printf `request.kind.kind != "Pod" || has(object.spec.resourceClaims) || %s` $legacy | toJson }}
{{- end }}
