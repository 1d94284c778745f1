{{- $component := dict "root" . "name" "dra-controller" "values" .Values.controller -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ascend-dra-controller
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: ascend-dra
      app.kubernetes.io/component: dra-controller
  template:
    metadata: {{- include "ascend-dra.podMetadata" $component | nindent 6 }}
    spec:
      serviceAccountName: ascend-dra-controller
      {{- include "ascend-dra.podPlacement" $component | nindent 6 }}
      affinity: {{ .Values.controller.affinity | toJson }}
      topologySpreadConstraints:
        {{- $acrossNodes := dict "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway" }}
        {{- $replicas := dict "matchLabels" (dict "app.kubernetes.io/component" "dra-controller") }}
        {{- range .Values.controller.topologySpreadConstraints | default (list $acrossNodes) }}
        - {{ set (deepCopy .) "labelSelector" (.labelSelector | default $replicas) | toJson }}
        {{- end }}
      securityContext: {{ include "ascend-dra.podSecurityContext" . }}
      containers:
        - {{- include "ascend-dra.container" $component | nindent 10 }}
          command: [dra-controller]
          args:
            {{- include "ascend-dra.arguments" $component | nindent 12 }}
            - --namespace=$(POD_NAMESPACE)
            {{- with include "ascend-dra.issuedSecret" . }}
            - --certificate-secret={{ . }}
            {{- end }}
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            {{- if (.Values.scoring).token }}
            - {name: SCORING_TOKEN, valueFrom: {secretKeyRef: {name: ascend-dra-scoring, key: token}}}
            {{- end }}
            {{- include "ascend-dra.items" .Values.controller.extraEnv | nindent 12 }}
          # The API server keeps calling a replica for a moment after it has left the Service.
          lifecycle:
            preStop: {sleep: {seconds: 2}}
          securityContext: {{ include "ascend-dra.securityContext" . }}
          volumeMounts:
            - {name: settings, mountPath: /etc/ascend-dra, readOnly: true}
            {{- include "ascend-dra.items" .Values.controller.extraVolumeMounts | nindent 12 }}
      volumes:
        - name: settings
          configMap: {name: ascend-dra-settings}
        {{- include "ascend-dra.items" .Values.controller.extraVolumes | nindent 8 }}
