{{- /*
The CRDs are templates, because `helm upgrade` and `helm template` leave out crds/. An uninstall and a rollback keep them,
since deleting one deletes its objects. Helm refuses to adopt a CRD that another release or crds/ left, so a hook updates
such a CRD instead.
*/}}
{{- $foreign := dict }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
  {{- $crd := $.Files.Get $path | fromYaml }}
  {{- $found := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
  {{- $owner := dig "metadata" "annotations" dict $found }}
  {{- if and $found (or (ne (get $owner "meta.helm.sh/release-name") $.Release.Name)
    (ne (get $owner "meta.helm.sh/release-namespace") $.Release.Namespace)) }}
    {{- $_ := set $foreign $crd.metadata.name (toJson $crd) }}
  {{- else }}
---
{{ set $crd "metadata" (include "ascend-dra.kept" $crd.metadata.name | fromYaml) | toYaml }}
  {{- end }}
{{- end }}
{{- if $foreign }}
  {{- $rule := dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions")
    "resourceNames" (keys $foreign | sortAlpha) "verbs" (list "get" "patch") }}
---
{{ include "ascend-dra.hook" (dict "root" . "name" "ascend-dra-update-crd" "events" "pre-install,pre-upgrade"
  "rules" (list $rule) "class" "CrdUpgrade" "arguments" (values $foreign | sortAlpha)) }}
{{- end }}
