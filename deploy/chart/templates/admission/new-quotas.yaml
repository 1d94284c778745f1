# Holds a quota that is created while no controller is up. The controller annotates a quota once the webhook for
# allocations covers its namespace. Until then that namespace gets no NPU, and its pods stay Pending with this message.
#
# The parameters are the ResourceQuotas of the claim's own namespace. The keys are those of the controller's QuotaLimit.
{{- $names := list "huawei[.]com/([Aa]scend|npu|vnpu).*" }}
{{- range $name, $meaning := dig "legacy" "names" dict .Values.settings | default dict }}
  {{- if kindIs "map" $meaning }}{{ $names = append $names (print (regexQuoteMeta $name) "(-memory|-core)?") }}{{ end }}
{{- end }}
{{- $keys := printf "^(npu[.]ascend-dra[.]io/(cards|cores|memory|spare-memory)|(requests|limits)[.](%s))$" (join "|" $names) }}
{{- $quotas := dict "selector" dict "parameterNotFoundAction" "Allow" }}
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-new-quotas" "paramRef" $quotas) }}
spec:
  paramKind: {apiVersion: v1, kind: ResourceQuota}
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceclaims/status], operations: [UPDATE]}
  matchConditions:
    - {name: allocates-npus, expression: {{ include "ascend-dra.allocatesNpus" . | toJson }}}
    - name: the-quota-limits-npus
      expression: {{ printf "params.?spec.?hard.orValue({}).exists(key, key.matches(%s))" (toJson $keys) | toJson }}
  validations:
    - expression: params.metadata.?annotations[?"npu.ascend-dra.io/enforced"].orValue("") == dyn(params.metadata).uid
      messageExpression: >-
        "quota " + params.metadata.name + " limits NPUs, and ascend-dra-controller has not seen it yet; "
        + "the pod is scheduled once that Deployment has a ready replica"
