{{/* Empty if the chart should make no objects of the Prometheus Operator. */}}
{{- define "ascend-dra.hasPrometheusOperator" }}
  {{- $wish := toString .Values.monitoring.prometheusOperator }}
  {{- if or (eq $wish "true") (and (eq $wish "auto") (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor")) }}yes{{ end }}
{{- end }}

{{/* A rule group for each exporter in monitoring/compatible-names.yaml. */}}
{{- define "ascend-dra.compatibleNames" }}
  {{- $groups := list }}
  {{- range $exporter, $sets := .Files.Get "monitoring/compatible-names.yaml" | fromYaml }}
    {{- $rules := list }}
    {{- range $set := $sets }}
      {{- range $name, $query := $set.metrics }}
        {{- range $theirs, $ours := $set.labels }}
          {{- $query = printf "label_replace(%s, %q, \"%s$1\", %q, \"(.*)\")" $query $theirs (dig "prefixes" $theirs "" $set) $ours }}
        {{- end }}
        {{- $rules = append $rules (dict "record" $name "expr" (printf "max by (%s) (%s)" (keys $set.labels | sortAlpha | join ", ") $query)) }}
      {{- end }}
    {{- end }}
    {{- $groups = append $groups (dict "name" (print "ascend-dra-as-" $exporter) "rules" $rules) }}
  {{- end }}
  {{- toYaml $groups }}
{{- end }}
