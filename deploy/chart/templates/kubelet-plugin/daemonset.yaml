{{- $component := dict "root" . "name" "kubelet-plugin" "values" .Values.kubeletPlugin }}
{{- $settings := include "ascend-dra.settings" . | fromYaml }}
{{- /*
The plugin passes these paths to the kubelet and the runtime, so they are mounted at the same paths as on the host.
*/}}
{{- $sharedFolders := dict
  "plugin-registry" (print $settings.kubeletDir "/plugins_registry")
  "plugin-socket" (print $settings.kubeletDir "/plugins/npu.ascend-dra.io")
  "cdi" $settings.cdiDir
  "state" $settings.stateDir -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ascend-dra-kubelet-plugin
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: ascend-dra
      app.kubernetes.io/component: kubelet-plugin
  updateStrategy:
    {{- if .Values.kubeletPlugin.surge }}
    # The new pod registers with the kubelet first, and holds its calls until the old one has released the ledger.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- end }}
  template:
    metadata: {{- include "ascend-dra.podMetadata" $component | nindent 6 }}
    spec:
      serviceAccountName: ascend-dra-kubelet-plugin
      {{- if ($settings.spare).enabled }}
      # The HDK reports memory by the host's process ids, and the plugin signals the processes of borrowers.
      hostPID: true
      {{- end }}
      {{- include "ascend-dra.podPlacement" $component | nindent 6 }}
      affinity: {{ include "ascend-dra.pluginAffinity" (.Values.kubeletPlugin.affinity | default dict) }}
      {{- with .Values.simulator }}
      {{- if .enabled }}
      initContainers:
        - name: simulator
          image: {{ include "ascend-dra.image" (dict "root" $ "repository" "ascend-dra/simulator" "name" .image) }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command:
            - ascend-sim
            - install
            - --root
            - /host
            - --chips
            - {{ .chips | quote }}
            {{- with .driverVersion }}
            - --driver-version
            - {{ quote . }}
            {{- end }}
          resources: {{ $.Values.kubeletPlugin.resources | toJson }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext: {privileged: true}
          volumeMounts:
            - {name: host, mountPath: /host}
      {{- end }}
      {{- end }}
      containers:
        - {{- include "ascend-dra.container" $component | nindent 10 }}
          command: [kubelet-plugin]
          args:
            {{- include "ascend-dra.arguments" $component | nindent 12 }}
            - --node=$(NODE_NAME)
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            {{- include "ascend-dra.items" .Values.kubeletPlugin.extraEnv | nindent 12 }}
          # The HDK lets only a privileged process see every chip and create vNPUs.
          securityContext: {privileged: true, runAsUser: 0}
          volumeMounts:
            - {name: settings, mountPath: /etc/ascend-dra, readOnly: true}
            - name: host
              mountPath: /host
              readOnly: {{ not .Values.simulator.enabled }}
              # Without it, this container would keep the volumes of deleted pods mounted.
              mountPropagation: HostToContainer
            {{- if ne (clean $settings.hostRoot) "/" }}
            # After a change of stateDir the plugin reads the old folder, which is not under hostRoot.
            - {name: node, mountPath: /node, readOnly: true, mountPropagation: HostToContainer}
            {{- end }}
            # A container's own /dev is a snapshot, which would miss the vNPUs created later.
            - {name: dev, mountPath: /dev}
            # npu-smi on the host takes the same lock before it changes a vNPU.
            - {name: vnpu-lock, mountPath: /run/vnpu_cfg_lock}
            {{- range $name, $path := $sharedFolders }}
            - {name: {{ $name }}, mountPath: {{ clean $path | quote }}}
            {{- end }}
            {{- include "ascend-dra.items" .Values.kubeletPlugin.extraVolumeMounts | nindent 12 }}
      volumes:
        - name: settings
          configMap: {name: ascend-dra-settings}
        - name: host
          hostPath: {path: {{ quote $settings.hostRoot }}, type: {{ .Values.simulator.enabled | ternary "DirectoryOrCreate" "Directory" }}}
        {{- if ne (clean $settings.hostRoot) "/" }}
        - name: node
          hostPath: {path: /, type: Directory}
        {{- end }}
        - name: dev
          hostPath: {path: /dev, type: Directory}
        - name: vnpu-lock
          hostPath: {path: {{ print $settings.hostRoot "/run/vnpu_cfg_lock" | clean | quote }}, type: DirectoryOrCreate}
        {{- range $name, $path := $sharedFolders }}
        - name: {{ $name }}
          hostPath: {path: {{ clean $path | quote }}, type: DirectoryOrCreate}
        {{- end }}
        {{- include "ascend-dra.items" .Values.kubeletPlugin.extraVolumes | nindent 8 }}
