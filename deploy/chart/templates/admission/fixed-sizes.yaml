# In the fixed layout the API server drops capacity.requests before admission, so a claim for 8Gi would get any share.
# A request for part of a chip must therefore select its size. The controller checks administrators' classes.
{{- $layout := dict "name" "ascend-dra-cluster" "namespace" .Release.Namespace "parameterNotFoundAction" "Allow" }}
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-fixed-sizes" "paramRef" $layout) }}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConditions:
    - name: fixed-layout
      expression: params.?data.?layout.orValue("") == "fixed"
    # An extended resource has no size to drop.
    - name: not-for-extended-resources
      expression: '!("resource.kubernetes.io/extended-resource-claim" in object.metadata.?annotations.orValue({}))'
  {{- include "ascend-dra.claimPolicy" . | nindent 2 }}
    - name: complaints
      expression: >-
        variables.requests.transformList(name, request, request.deviceClassName in ["ascend-vnpu", "ascend-share"]
            && !request.?adminAccess.orValue(false) && !has(variables.amounts[name].memory) && !has(variables.amounts[name].cores)
            && !request.?selectors.orValue([]).exists(selector, selector.cel.expression.matches("capacity|template")),
          "request " + name + ": this cluster has the fixed layout, where capacity.requests is dropped; choose the size with a "
          + 'selector, as in device.capacity["npu.ascend-dra.io"].memory.compareTo(quantity("8Gi")) >= 0')
        + variables.spares.map(name, "request " + name + ": this cluster has the fixed layout, which lends nothing; request "
          + "class ascend-share, or have the feature gates DRAConsumableCapacity and DRAPartitionableDevices turned on")
