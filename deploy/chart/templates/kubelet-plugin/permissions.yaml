{{ include "ascend-dra.account" (dict "root" . "name" "ascend-dra-kubelet-plugin") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-kubelet-plugin
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  # The plugin lists claims before a reset, and to rebuild a damaged ledger entry, of which it may know only the UID.
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get, list]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  # The plugin lists its node's pods to find those that hold chips from another device plugin.
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [npu.ascend-dra.io], resources: [npunodes], verbs: [get, list, watch, create, update]}
  # It tells a pod that its share refused an allocation, or that no container names its claim.
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
# RBAC cannot tell one node's plugin from another's, but the token of a pod names its node.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-own-node") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [npu.ascend-dra.io], apiVersions: ["*"], resources: [npunodes], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: by-the-plugin
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-kubelet-plugin"
  variables:
    - name: node
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
  validations:
    - expression: variables.node != ""
      reason: Forbidden
      message: this token names no node, so it may write no NpuNode; use the token that is mounted in the plugin's pod
    - expression: object.metadata.name == variables.node
      reason: Forbidden
      messageExpression: >-
        "the plugin on " + variables.node + " may write only its own NpuNode, not " + object.metadata.name
