# Refuses requests that cannot work in the dynamic layout, mainly shares that omit a required amount. In the fixed layout
# the API server drops capacity.requests before admission, so this applies only after the controller has written the
# layout "dynamic".
#
# `helm uninstall` keeps this policy, which has no effect without its ConfigMap. When the last policy that reads
# ConfigMaps is deleted, the API server stops watching them until it restarts, and a reinstalled policy would act on a
# stale layout. The name is specific to the release, so that it never conflicts with another release's.
{{- $name := printf "%s-share-sizes.%s" .Release.Name .Release.Namespace }}
{{- $layout := dict "name" "ascend-dra-cluster" "namespace" .Release.Namespace "parameterNotFoundAction" "Allow" }}
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" $name "paramRef" $layout "keep" true) }}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConditions:
    - name: dynamic-layout
      expression: params.?data.?layout.orValue("") == "dynamic"
  {{- include "ascend-dra.claimPolicy" . | nindent 2 }}
    - name: withoutMemory
      expression: >-
        variables.shares.filter(name, !has(variables.amounts[name].memory)).map(name,
          "request " + name + ": a share needs a memory quota; add capacity.requests.memory, as in 8Gi")
    - name: spareWithoutMemory
      expression: >-
        variables.spares.filter(name, !has(variables.amounts[name].memory) && !variables.requests[name].?adminAccess.orValue(false))
        .map(name, "request " + name + ": spare capacity is lent by memory; add capacity.requests.memory, as in 8Gi")
    - name: guaranteeWithoutCores
      expression: >-
        variables.policies.transformList(name, policy, policy in ["fixed-share", "elastic"] && !(name in variables.sharesWithCores),
          "request " + name + ": policy " + policy + " needs a share of the cores; "
          + "add capacity.requests.cores (1 to 100), or use best-effort")
    # On the releases that have this scheduler bug, the controller lists every class that can select our devices.
    - name: crashingAll
      expression: >-
        variables.requests.transformList(name, request, request.?allocationMode.orValue("") == "All"
            && request.deviceClassName in params.data.?classesWithoutAll.orValue("").split(","),
          "request " + name + ": allocationMode All crashes the scheduler of this Kubernetes release; "
          + "give a count, or upgrade to 1.35.6 or 1.36.2")
    - name: complaints
      expression: variables.withoutMemory + variables.spareWithoutMemory + variables.guaranteeWithoutCores + variables.crashingAll
