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
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: dra-controller}
      containers:
        - {{- include "ascend-dra.container" $component | nindent 10 }}
          command: [dra-controller]
          args: [--settings, /etc/ascend-dra/settings.yaml, --namespace, $(POD_NAMESPACE), --pod, $(POD_NAME)]
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            {{- if (.Values.scoring).token }}
            - {name: SCORING_TOKEN, valueFrom: {secretKeyRef: {name: ascend-dra-scoring, key: token}}}
            {{- end }}
          # The API server keeps calling a replica for a moment after it has left the Service.
          lifecycle:
            preStop: {sleep: {seconds: 2}}
          securityContext: {{- include "ascend-dra.unprivileged" . | nindent 12 }}
          volumeMounts:
            - {name: settings, mountPath: /etc/ascend-dra, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: ascend-dra-settings}
