{{ include "ascend-dra.account" (dict "root" . "name" "ascend-dra-controller") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ascend-dra-controller
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  - {apiGroups: [npu.ascend-dra.io], resources: [npunodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes, pods, resourcequotas], verbs: [list, watch]}
  - {apiGroups: [""], resources: [resourcequotas/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # To evict pods, and to see whether a new claim's pod asks to be spread.
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  # This role owns the slices, so that they are deleted with the release.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [ascend-dra-controller], verbs: [get, list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, deviceclasses, devicetaintrules], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [get, list, watch, create, update, delete]}
  # For translation. The policy ascend-dra-translation-writes narrows the writes.
  - {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [ascend-dra]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ascend-dra-controller
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
rules:
  # One Lease for leader election, and one for each namespace that has a quota.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [ascend-dra-cluster, ascend-dra-reservations], verbs: [get, list, watch, create, patch]}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [ascend-dra-tls, ascend-dra-metrics-tls]
    verbs: [get, list, watch, create, patch, update]
  {{- with include "ascend-dra.issuedSecret" . }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ quote . }}], verbs: [get, list, watch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ascend-dra-controller
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ascend-dra-controller}
subjects:
  - {kind: ServiceAccount, name: ascend-dra-controller, namespace: {{ .Release.Namespace | quote }}}
---
# RBAC cannot tell one driver's ResourceSlices from another's.
{{ include "ascend-dra.enforcedPolicy" (dict "root" . "name" "ascend-dra-own-slices") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [resource.k8s.io], apiVersions: [v1], resources: [resourceslices], operations: [CREATE, UPDATE, DELETE]}
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:ascend-dra-controller"
  variables:
    # A slice's driver never changes, so an update can check either the old or the new object.
    - name: driver
      expression: 'request.operation == "DELETE" ? oldObject.spec.driver : object.spec.driver'
  validations:
    - expression: variables.driver == "npu.ascend-dra.io"
      reason: Forbidden
      messageExpression: >-
        "the controller may write only the ResourceSlices of npu.ascend-dra.io, not those of " + variables.driver
