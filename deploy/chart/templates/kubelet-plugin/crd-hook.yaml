{{- /* Updates the NpuNode CRD. An install needs that too, because the CRD outlives an uninstall. */}}
{{- $rules := fromYamlArray `
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [npunodes.npu.ascend-dra.io]
  verbs: [get, patch]` }}
{{- include "ascend-dra.hook" (dict "root" . "name" "ascend-dra-update-crd" "events" "pre-install,pre-upgrade" "rules" $rules
  "class" "CrdUpgrade" "argument" (.Files.Get "crds/npunodes.yaml" | fromYaml | toJson)) }}
