{{- $keys := .Files.Get "keys.yaml" | fromYaml }}
{{- include "ascend-dra.checkKeys" (dict "value" (omit .Values "global") "path" "" "known" $keys "all" $keys) }}
