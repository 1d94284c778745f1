{{- range $name, $type := dict "ascend-npu" "card" "ascend-vnpu" "partition" "ascend-share" "share" }}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: {{ $name }}
  labels: {{- include "ascend-dra.labels" $ | nindent 4 }}
spec:
  selectors:
    - cel:
        expression: device.driver == "npu.ascend-dra.io" && device.attributes["npu.ascend-dra.io"].type == "{{ $type }}"
{{- end }}
