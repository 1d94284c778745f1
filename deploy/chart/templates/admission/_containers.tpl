{{/* The rules of a webhook that checks a pod, and a workload's template when it is applied. */}}
{{- define "ascend-dra.podsAndWorkloads" -}}
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [CREATE, UPDATE]}
  - {apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs], operations: [CREATE, UPDATE]}
{{- end }}

{{/* CEL for a list that holds the pod spec of such an object. */}}
{{- define "ascend-dra.podSpecOf" -}}
[has(object.spec.containers) ? object.spec : (has(object.spec.jobTemplate) ? object.spec.jobTemplate : object).spec.template.spec]
{{- end }}

{{/* The webhooks that refuse ASCEND_VISIBLE_DEVICES in a container that requests no NPU. */}}
{{- define "ascend-dra.variableWebhooks" -}}
{{- $containers := `(request.operation == "CREATE" ? object.spec.containers + object.spec.?initContainers.orValue([]) : object.spec.?ephemeralContainers.orValue([]))` }}
{{- $namesChips := `!container.?securityContext.?privileged.orValue(false) && container.?env.orValue([]).exists(variable, variable.name == "ASCEND_VISIBLE_DEVICES" && (has(variable.valueFrom) || !(variable.?value.orValue("") in ["", "void"])))` }}
{{- $hasDevices := `(container.?resources.?claims.hasValue() || container.?resources.?limits.orValue({}).exists(name, name.contains("/")))` -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "visible-devices") | nindent 2 }}
  sideEffects: None
  failurePolicy: Fail
  rules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [pods/ephemeralcontainers], operations: [UPDATE]}
  matchConditions:
    - name: names-chips-and-requests-no-device
      expression: {{ printf "%s.exists(container, %s && !%s)" $containers $namesChips $hasDevices | toJson }}
# Most of these containers do request NPUs, and a workload's pods are checked again, so they are admitted when the controller is down.
- {{- include "ascend-dra.webhook" (dict "root" . "name" "visible-devices-with-claims" "timeout" 5) | nindent 2 }}
  sideEffects: None
  failurePolicy: Ignore
  {{- include "ascend-dra.podsAndWorkloads" . | nindent 2 }}
  matchConditions:
    - name: names-chips-in-a-workload-or-beside-a-device
      expression: {{ printf `%s.exists(pod, (pod.containers + pod.?initContainers.orValue([])).exists(container, %s && (request.kind.kind != "Pod" || %s)))` (include "ascend-dra.podSpecOf" .) $namesChips $hasDevices | toJson }}
{{- end }}

{{/* Warns of a claim that no container names, and refuses nodeName, the host's ids in ASCEND_RT_VISIBLE_DEVICES, and spare capacity beside other NPUs. */}}
{{- define "ascend-dra.claimUseWebhook" -}}
- {{- include "ascend-dra.webhook" (dict "root" . "name" "claim-use" "timeout" 5) | nindent 2 }}
  sideEffects: None
  failurePolicy: Ignore
  {{- include "ascend-dra.podsAndWorkloads" . | nindent 2 }}
  matchConditions:
    - name: leaves-a-claim-unnamed-or-names-a-node-or-chips
      expression: >-
        {{ include "ascend-dra.podSpecOf" . }}.exists(pod,
          [pod.containers + pod.?initContainers.orValue([])].exists(containers,
            pod.?resourceClaims.orValue([]).exists(claim, has(pod.nodeName) || !containers.exists(container,
              container.?resources.?claims.orValue([]).exists(use, use.name == claim.name && !has(use.request))))
            {{- if (.Values.settings.spare).enabled }}
            || size(pod.?resourceClaims.orValue([])) > 1
            || containers.exists(container, container.?resources.?limits.orValue({}).exists(name,
              has(pod.resourceClaims) && name.contains("/") || name == "deviceclass.resource.kubernetes.io/ascend-spare"))
            {{- end }}
            || containers.exists(container,
              container.?env.orValue([]).exists(variable, variable.name == "ASCEND_RT_VISIBLE_DEVICES")
              && (container.?resources.?claims.hasValue() || container.?resources.?limits.orValue({}).exists(name, name.contains("/"))))))
{{- end }}
