{{- $classes := dict "ascend-npu" "card" "ascend-vnpu" "partition" "ascend-share" "share" }}
{{- if (.Values.settings.spare).enabled }}{{ $_ := set $classes "ascend-spare" "spare" }}{{ end }}
{{- range $name, $type := $classes }}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: {{ $name }}
  labels: {{- include "ascend-dra.labels" $ | nindent 4 }}
  # kubectl npu finds the driver by this. Helm adds it to an install, but not to the output of helm template.
  annotations: {meta.helm.sh/release-namespace: {{ $.Release.Namespace | quote }}}
spec:
  selectors:
    - cel:
        expression: device.driver == "npu.ascend-dra.io" && device.attributes["npu.ascend-dra.io"].type == "{{ $type }}"
{{- end }}
