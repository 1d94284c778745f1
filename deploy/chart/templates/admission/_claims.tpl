{{/*
The start of a policy's spec for new ResourceClaims and ResourceClaimTemplates. It ends inside
`variables`: the policy adds its own, the last being `complaints`, a list of messages.
*/}}
{{- define "ascend-dra.claimPolicy" -}}
matchConstraints:
  resourceRules:
    - apiGroups: [resource.k8s.io]
      apiVersions: [v1]
      resources: [resourceclaims, resourceclaimtemplates]
      operations: [CREATE]
validations:
  - expression: size(variables.complaints) == 0
    messageExpression: variables.complaints[0]
    # Used when a complaint quotes text that cannot go into a message.
    message: the parameters for npu.ascend-dra.io hold a line break or a very long word; remove it
variables:
  - name: devices
    expression: 'has(dyn(object.spec).spec) ? dyn(object.spec).spec.devices : dyn(object.spec).devices'
  - name: classes
    expression: '["ascend-npu", "ascend-vnpu", "ascend-share", "ascend-spare"]'
  # By name, with each alternative of a firstAvailable as a request of its own, "main/sub".
  # A claim without requests is legal, and arrives with null.
  - name: requests
    expression: >-
      variables.devices.?requests.orValue(null) == null ? {} :
      variables.devices.requests.transformMapEntry(i, request, has(request.exactly)
        ? {string(request.name): request.exactly}
        : request.?firstAvailable.orValue([]).transformMapEntry(j, sub,
          {string(request.name) + "/" + string(sub.name): sub}))
  # What each request for one of our classes asks for.
  - name: amounts
    expression: >-
      variables.requests.transformMap(name, request, request.deviceClassName in variables.classes,
        request.?capacity.?requests.orValue({}))
  # The requests that consume a share. A request with adminAccess consumes nothing.
  - name: shares
    expression: >-
      variables.requests.filter(name, variables.requests[name].deviceClassName == "ascend-share"
        && !variables.requests[name].?adminAccess.orValue(false))
  - name: spares
    expression: variables.requests.filter(name, variables.requests[name].deviceClassName == "ascend-spare")
  - name: configs
    expression: variables.devices.?config.orValue([]).filter(config, {{ include "ascend-dra.isOurConfig" . }})
  # The policy that a share names, in lower case, or "". The last ShareConfig that covers the request applies, unmerged.
  - name: policies
    expression: >-
      variables.shares.transformMapEntry(i, name, {name: ([""] + variables.configs
        .filter(config, config.opaque.parameters.?kind.orValue("") == "ShareConfig" && {{ include "ascend-dra.configCovers" "name" }})
        .map(config, config.opaque.parameters.?policy.orValue(""))
        .map(policy, type(policy) == string ? string(policy).lowerAscii() : ""))})
      .transformMap(name, policies, policies[size(policies) - 1])
  - name: sharesWithCores
    expression: >-
      variables.shares.filter(name, quantity(variables.amounts[name].?cores.orValue("0")).isGreaterThan(quantity("0")))
{{- end }}

{{/* CEL tests of the variable `config`. */}}

{{- define "ascend-dra.isOurConfig" -}}
config.?opaque.?driver.orValue("") == "npu.ascend-dra.io"
{{- end }}

{{/* Takes a CEL expression for a request's name. No requests means all, and "main" covers "main/sub". */}}
{{- define "ascend-dra.configCovers" -}}
(size(config.?requests.orValue([])) == 0 || {{ . }} in config.requests || {{ . }}.split("/")[0] in config.requests)
{{- end }}
