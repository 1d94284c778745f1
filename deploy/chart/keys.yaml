# Generated from deploy/chart/values.schema.json by: mvn -pl api test -Dtest=ChartValuesTest -Dregenerate
# Every valid key, for templates/_keys.tpl, because a template cannot read the schema.
# A list shows one item, and "*" stands for a name that the user chooses.
image:
  registry: null
  repository: null
  tag: null
  digest: null
  pullPolicy: null
  pullSecrets:
    - name: null
settings:
  steering: null
  hostRoot: null
  kubeletDir: null
  cdiDir: null
  stateDir: null
  extraMounts:
    - hostPath: null
      containerPath: null
      writable: null
  shares:
    processReserve: null
    maxProcesses: null
  spare:
    enabled: null
    windowSeconds: null
    marginPercent: null
    graceSeconds: null
  health:
    evict: null
    recoverySeconds: null
    hangSeconds: null
    autoReset: null
    autoResetsPerDay: null
    ignoredCodes: null
  reservation:
    afterSeconds: null
  preemption:
    enabled: null
  consolidation:
    enabled: null
  fixedChips:
    - nodes: null
      chips: null
      templates: null
      shares: null
  oversell:
    - nodes: null
      cores: null
  billing:
    timeZone: null
    retentionDays: null
    podLabels: null
    namespaceLabels: null
  prices:
    - deviceClass: null
      policy: null
      model: null
      from: null
      until: null
      perChipHour: null
      perGibHour: null
  models:
    '*':
      chipNames: null
      aiCores: null
      aiCpus: null
      aiCpusWhenSplit: null
      media:
        vpc: null
        venc: null
        vdec: null
        jpegd: null
        jpege: null
      memory:
        - nominal: null
          reported: null
      setSizes: null
      reservedMemory: null
      boardIds: null
      linkGroupSize: null
      vnpusFromDriver: null
      mainboards:
        - ids: null
          linkGroupSize: null
          shares: null
      vendorName: null
      deviceFolders: null
      hostFiles: null
      partitions: null
      shares: null
      traits: null
      templates:
        - name: null
          aiCores: null
          aiCpus: null
          aiCpuLevel: null
          memoryPercent: null
          media:
            vpc: null
            venc: null
            vdec: null
            jpegd: null
            jpege: null
          onlyWithAiCores: null
  legacy:
    schedulers: null
    names:
      '*':
        models: null
        template: null
        rounding: null
translation:
  enabled: null
  namespaceSelector:
    matchLabels: null
    matchExpressions:
      - key: null
        operator: null
        values: null
  podSelector:
    matchLabels: null
    matchExpressions:
      - key: null
        operator: null
        values: null
  runtimeClass: null
kubeletPlugin:
  nodeSelector: null
  tolerations:
    - key: null
      operator: null
      value: null
      effect: null
      tolerationSeconds: null
  priorityClassName: null
  surge: null
  affinity:
    nodeAffinity: null
    podAffinity: null
    podAntiAffinity: null
  podLabels: null
  podAnnotations: null
  extraEnv: null
  extraVolumes: null
  extraVolumeMounts: null
  resources:
    requests: null
    limits: null
controller:
  replicas: null
  nodeSelector: null
  tolerations:
    - key: null
      operator: null
      value: null
      effect: null
      tolerationSeconds: null
  priorityClassName: null
  affinity:
    nodeAffinity: null
    podAffinity: null
    podAntiAffinity: null
  topologySpreadConstraints: null
  podSecurityContext: null
  securityContext: null
  podLabels: null
  podAnnotations: null
  extraEnv: null
  extraVolumes: null
  extraVolumeMounts: null
  resources:
    requests: null
    limits: null
logging:
  level: null
  format: null
webhookCertificate:
  secretName: null
  certManager:
    enabled: null
    issuerRef:
      name: null
      kind: null
      group: null
scoring:
  token: null
networkPolicy:
  enabled: null
  from: null
simulator:
  enabled: null
  chips: null
  driverVersion: null
  image: null
monitoring:
  prometheusOperator: null
  labels: null
  interval: null
  alerts: null
  compatibleNames: null
  dashboard: null
