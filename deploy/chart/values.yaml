image:
  # Goes before the name of each of the chart's images, as in registry.example.com/mirror.
  registry: ""
  repository: ascend-dra/driver
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # As in a pod: [{name: my-registry}]
  pullSecrets: []

# The settings file of both programs. A change restarts them; running workloads are not disturbed.
settings:
  # Offer an idle chip's shares only when a claim waits for one. Turn it off only if every scheduler
  # in use has the allocator of Kubernetes 1.36.2 or later.
  steering: true
  # Folders on each node.
  hostRoot: /
  kubeletDir: /var/lib/kubelet
  cdiDir: /var/run/cdi
  stateDir: /var/lib/ascend-dra
  # More files for every container that holds a claim: [{hostPath, containerPath, writable}]
  extraMounts: []
  shares:
    # Charged to a share for each process that opens the chip.
    processReserve: 128Mi
    # For one share; a chip takes 63 processes in all.
    maxProcesses: 16
  health:
    # Evict the pods of a broken chip, through a NoExecute taint. It needs the gate DRADeviceTaints.
    evict: false
    # A chip is offered again once it has stayed well for this long.
    recoverySeconds: 30
    # An HDK call that takes this long is reported, and after twice as long the plugin restarts. A vNPU can take 9 s.
    hangSeconds: 20
    # Fault codes that never withhold a chip, such as ["81078603"].
    ignoredCodes: []
  # Chips that are always split in one way; see deploy/examples/values: [{nodes, chips, templates, shares}]
  fixedChips: []
  # For kubectl npu usage: [{deviceClass, policy, model, from, until, perChipHour, perGibHour}]
  prices: []
  # Changes to the chip catalogue, by model name.
  models: {}
  legacy:
    # Schedulers that translated pods keep, although they hold no Lease of their name.
    schedulers: []
    # More resource names to translate; see docs/migration.md: {example.com/npu: {models: [910B4]}}
    names: {}

# Runs manifests for openFuyao, HAMi and Huawei's plugin unchanged; see docs/migration.md.
translation:
  enabled: true
  # Label selectors that limit it: {matchLabels, matchExpressions}
  namespaceSelector: {}
  podSelector: {}
  # Create the RuntimeClass "ascend", which HAMi's manifests name, if the cluster has none.
  runtimeClass: true

kubeletPlugin:
  # It idles on a node without NPUs; a selector such as {accelerator: huawei-Ascend910} keeps it off them.
  nodeSelector: {}
  # NPU nodes are often tainted, and a pod that tolerates the taint still needs the plugin.
  tolerations:
    - operator: Exists
  priorityClassName: system-node-critical
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {cpu: "2", memory: 384Mi}

controller:
  # One leads and the others stand by.
  replicas: 2
  nodeSelector: {}
  tolerations: []
  priorityClassName: system-cluster-critical
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {cpu: "2", memory: 1Gi}

# Gives each of the plugin's nodes simulated chips, for trying the driver on any cluster.
simulator:
  enabled: false
  chips: 8x910B4
  # Empty means the simulator's default. Shares need 25.5.0 or later.
  driverVersion: ""
  # Empty means ascend-dra/simulator, with the driver's tag.
  image: ""

monitoring:
  # Whether to make a PodMonitor and a PrometheusRule: true, false, or auto for wherever the operator is installed.
  prometheusOperator: auto
  # On both, for a Prometheus that selects them by label, as in {release: kube-prometheus-stack}.
  labels: {}
  interval: 30s
  alerts: true
  # Also record the metrics under npu-exporter's and openFuyao's names, for dashboards that were made for those.
  compatibleNames: false
  dashboard: true
