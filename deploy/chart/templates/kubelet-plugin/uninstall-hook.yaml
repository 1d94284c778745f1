{{- /* Marks every NpuNode as Stopped, and removes the driver's labels and taint from the nodes, after `helm uninstall`, when neither the plugins nor the controller can. */}}
{{- $rules := fromYamlArray `
- {apiGroups: [npu.ascend-dra.io], resources: [npunodes], verbs: [list, update]}
- {apiGroups: [""], resources: [nodes], verbs: [list, patch]}
- {apiGroups: [apps], resources: [daemonsets], resourceNames: [ascend-dra-kubelet-plugin], verbs: [get]}` }}
{{- include "ascend-dra.hook" (dict "root" . "name" "ascend-dra-uninstall" "events" "post-delete" "rules" $rules
  "class" "Uninstall" "arguments" (list .Release.Namespace)) }}
