{{/*
Refuses a key that keys.yaml does not list, and names the nearest one that it does. The values schema
leaves unknown keys alone, because its errors would come first and cannot suggest anything.
*/}}

{{/* Takes a dict: value, its path, the part of keys.yaml that describes it (known), and all of keys.yaml. */}}
{{- define "ascend-dra.checkKeys" }}
  {{- if and (kindIs "slice" .known) (kindIs "slice" .value) }}
    {{- range $index, $item := .value }}
      {{- include "ascend-dra.checkKeys" (dict "value" $item "path" (printf "%s[%d]" $.path $index) "known" (first $.known) "all" $.all) }}
    {{- end }}
  {{- else if and (kindIs "map" .known) (kindIs "map" .value) }}
    {{- range $key, $item := .value }}
      {{- $path := print $.path "." $key | trimPrefix "." }}
      {{- $entry := hasKey $.known "*" | ternary "*" $key }}
      {{- if not (hasKey $.known $entry) }}
        {{- $nearest := include "ascend-dra.nearestKey" (dict "key" $key "parent" $.path "siblings" $.known "all" $.all) }}
        {{- fail (printf "%s is not a value of this chart; did you mean %s?" $path $nearest) }}
      {{- end }}
      {{- include "ascend-dra.checkKeys" (dict "value" $item "path" $path "known" (get $.known $entry) "all" $.all) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Prefers a sibling key, unless a key elsewhere is closer and has most letters in common. Compares 64 characters at most. */}}
{{- define "ascend-dra.nearestKey" }}
  {{- $siblings := list }}
  {{- range keys .siblings | sortAlpha }}
    {{- $siblings = append $siblings (print $.parent "." . | trimPrefix ".") }}
  {{- end }}
  {{- $everywhere := include "ascend-dra.keyPaths" (dict "known" .all "path" "") | trim | splitList " " }}
  {{- $nearest := list }}
  {{- $best := 0 }}
  {{- range $penalty, $paths := list $siblings $everywhere }}
    {{- range $paths }}
      {{- $edits := include "ascend-dra.editDistance" (list (lower $.key | trunc 64) (splitList "." . | last | lower)) | atoi }}
      {{- $score := add (mul 2 $edits) $penalty }}
      {{- $plausible := or (eq $penalty 0) (lt (mul 2 $edits) (len $.key)) }}
      {{- if and $plausible (or (empty $nearest) (lt $score $best)) }}
        {{- $nearest = list . }}
        {{- $best = $score }}
      {{- else if and $plausible (eq $score $best) }}
        {{- $nearest = append $nearest . }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- join " or " $nearest }}
{{- end }}

{{/* Every path below a part of keys.yaml, each followed by a space. */}}
{{- define "ascend-dra.keyPaths" }}
  {{- if kindIs "slice" .known }}
    {{- include "ascend-dra.keyPaths" (dict "known" (first .known) "path" (print .path "[]")) }}
  {{- else if kindIs "map" .known }}
    {{- range $key, $below := .known }}
      {{- $path := print $.path "." $key | trimPrefix "." }}
      {{- if ne $key "*" }}{{ print $path " " }}{{ end }}
      {{- include "ascend-dra.keyPaths" (dict "known" $below "path" $path) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* The Levenshtein distance between a list's two words. */}}
{{- define "ascend-dra.editDistance" }}
  {{- $columns := splitList "" (last .) }}
  {{- $above := until (len $columns | add1 | int) }}
  {{- range $i, $a := splitList "" (first .) }}
    {{- $row := list (add1 $i) }}
    {{- range $j, $b := $columns }}
      {{- $replace := add (index $above $j) (eq $a $b | ternary 0 1) }}
      {{- $row = append $row (min $replace (add1 (last $row)) (add1 (index $above (add1 $j)))) }}
    {{- end }}
    {{- $above = $row }}
  {{- end }}
  {{- last $above }}
{{- end }}
