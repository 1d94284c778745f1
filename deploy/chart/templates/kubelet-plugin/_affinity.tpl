{{/*
Takes the user's affinity, and adds the label stop-plugin to each of its required terms. A driver upgrade needs every user
of the chips stopped, and a drain leaves DaemonSets running.
*/}}
{{- define "ascend-dra.pluginAffinity" }}
  {{- $required := "requiredDuringSchedulingIgnoredDuringExecution" }}
  {{- $label := "npu.ascend-dra.io/stop-plugin" }}
  {{- $terms := list }}
  {{- range $term := dig "nodeAffinity" $required "nodeSelectorTerms" list . | default (list dict) }}
    {{- range list (dict "key" $label "operator" "DoesNotExist") (dict "key" $label "operator" "In" "values" (list "false")) }}
      {{- $terms = append $terms (set (deepCopy $term) "matchExpressions" (append ($term.matchExpressions | default list) .)) }}
    {{- end }}
  {{- end }}
  {{- mergeOverwrite (deepCopy .) (dict "nodeAffinity" (dict $required (dict "nodeSelectorTerms" $terms))) | toJson }}
{{- end }}
