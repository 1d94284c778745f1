# Generated from deploy/chart/values.schema.json by: mvn -pl api test -Dtest=ChartValuesTest -Dregenerate
image:
  # Prefixed to the name of each image, as in registry.example.com/mirror.
  registry: ""
  # The one image of both programs.
  repository: "ascend-dra/driver"
  # Empty means the chart's appVersion.
  tag: ""
  # Pins the image, whatever its tag points to: sha256:HEX
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: "IfNotPresent"
  # As in a pod: [{name: my-registry}]
  pullSecrets: []
# The settings file of the plugin and the controller. They follow a change of health or prices as they run. Any
# other change restarts them, but no workload.
settings:
  # Make a chip's shares allocatable only while a claim needs one. Allocators before Kubernetes 1.36.3 need that.
  # auto turns it off where every scheduler in use is known to have a later one; true and false decide for the
  # whole cluster.
  steering: "auto"
  # Where the host's /dev, /sys, /etc and driver are, as the container runtime sees them.
  hostRoot: "/"
  # The kubelet's root directory.
  kubeletDir: "/var/lib/kubelet"
  # Where the container runtime reads CDI specs.
  cdiDir: "/var/run/cdi"
  # Holds the ledger, the shim and the shares' files. It must survive a reboot and allow execution.
  stateDir: "/var/lib/ascend-dra"
  # Added to every container that has a claim: [{hostPath, containerPath, writable}]
  extraMounts: []
  shares:
    # Charged to a share for each process that opens the chip, because the CANN runtime's own memory cannot be
    # counted.
    processReserve: "128Mi"
    # The limit for one share. A chip supports 63 processes in total.
    maxProcesses: 16
  spare:
    # Lend idle chips and unused memory to claims of class ascend-spare. The plugin then runs with hostPID, and may
    # delete its node's pods.
    enabled: false
    # How long a share's peak of memory use stays unavailable to borrowers. A new share counts in full for this
    # long.
    windowSeconds: 300
    # The part of a chip's memory that is never on offer.
    marginPercent: 10
    # The time between a borrower's SIGTERM and its SIGKILL. An owner waits this long at most.
    graceSeconds: 5
  health:
    # Evict the pods of a broken chip with a NoExecute taint. It needs the feature gate DRADeviceTaints.
    evict: false
    # A chip becomes allocatable again after it has been healthy for this long.
    recoverySeconds: 30
    # An HDK call that takes this long is reported. After twice as long, the plugin restarts. Creating a vNPU can
    # take 9 s.
    hangSeconds: 20
    # Reset a chip whose fault needs a reset, once it and every chip that goes down with it are idle.
    autoReset: false
    # The most automatic resets that take a chip down in 24 hours.
    autoResetsPerDay: 3
    # Fault codes that never withhold a chip, such as ["81078603"].
    ignoredCodes: []
  reservation:
    # After waiting this long, the oldest pod gets chips reserved against pods of its own priority too.
    afterSeconds: 600
  preemption:
    # Evict pods of lower priority for a pod that waits for NPUs.
    enabled: false
  consolidation:
    # Evict shares and vNPUs that have room elsewhere, if that frees what a waiting pod needs.
    enabled: false
  # Chips that are always split the same way; see deploy/examples/values: [{nodes, chips, templates}] or [{nodes,
  # chips, shares}]
  fixedChips: []
  # Make each shared chip offer 1 to 4 times its 100 cores. Under full contention, guarantees shrink in
  # proportion: [{nodes, cores}]
  oversell: []
  billing:
    # The time zone of the days in prices and bills, such as Asia/Shanghai.
    timeZone: "UTC"
    # How long usage records are kept. A lower value applies only to new records.
    retentionDays: 400
    # Keys of pod labels to record, for kubectl npu usage --by.
    podLabels: []
    # The same for labels of namespaces. For a key in both lists, the namespace's value wins.
    namespaceLabels: []
  # For kubectl npu usage: [{deviceClass, policy, model, from, until, perChipHour, perGibHour}]
  prices: []
  # Changes to the chip catalogue, by model name.
  models: {}
  legacy:
    # A translated pod keeps its scheduler, except hami-scheduler and volcano where they are not installed. List
    # either here to keep it in any case.
    schedulers: []
    # More resource names to translate; see docs/guides/migration.md: {example.com/npu: {models: [910B4]}}
    names: {}
# Runs manifests for openFuyao, HAMi and Huawei's plugin unchanged; see docs/guides/migration.md.
translation:
  # Turn their requests into claims as pods are created.
  enabled: true
  # Translate only in these namespaces: {matchLabels, matchExpressions}
  namespaceSelector: {}
  # Translate only these pods: {matchLabels, matchExpressions}
  podSelector: {}
  # Create the RuntimeClass "ascend", which HAMi's manifests name, if the cluster has none.
  runtimeClass: true
kubeletPlugin:
  # The plugin idles on nodes without NPUs. A selector such as {accelerator: huawei-Ascend910} keeps it off them.
  nodeSelector: {}
  # NPU nodes are often tainted, and a pod that tolerates the taint still needs the plugin.
  tolerations:
    - operator: "Exists"
  # The chart's own class. It has the highest priority that is not the system's, and never preempts.
  priorityClassName: "ascend-dra-plugin"
  # In a rollout the new pod starts beside the old one. Turn it off if nodes have no room for both.
  surge: true
  # As in a pod. The label npu.ascend-dra.io/stop-plugin still keeps the plugin off a node.
  affinity: {}
  # More labels for its pods.
  podLabels: {}
  # More annotations for its pods.
  podAnnotations: {}
  # More variables, as in a container: [{name, value}]
  extraEnv: []
  # More volumes, as in a pod.
  extraVolumes: []
  # Their mounts, as in a container: [{name, mountPath}]
  extraVolumeMounts: []
  # The JVM's heap may take half of the memory limit.
  resources:
    requests:
      cpu: "50m"
      memory: "192Mi"
    limits:
      cpu: "2"
      memory: "384Mi"
# The chart's Jobs take these values too, except for replicas, topologySpreadConstraints and the affinity to
# pods.
controller:
  # One replica is the leader. All of them serve the webhooks.
  replicas: 2
  # As in a pod.
  nodeSelector: {}
  # As in a pod.
  tolerations: []
  # As in a pod.
  priorityClassName: "system-cluster-critical"
  # As in a pod.
  affinity: {}
  # As in a pod. One without a labelSelector selects the replicas. Empty spreads them across nodes where possible.
  topologySpreadConstraints: []
  # Merged over runAsNonRoot and the seccomp profile RuntimeDefault. Set both ids to null where the cluster
  # assigns them, as OpenShift does.
  podSecurityContext:
    runAsUser: 65534
    runAsGroup: 65534
  # The container's. Merged over a read-only root, no privilege escalation and no capabilities.
  securityContext: {}
  # More labels for its pods.
  podLabels: {}
  # More annotations for its pods.
  podAnnotations: {}
  # More variables, as in a container: [{name, value}]
  extraEnv: []
  # More volumes, as in a pod.
  extraVolumes: []
  # Their mounts, as in a container: [{name, mountPath}]
  extraVolumeMounts: []
  # The JVM's heap may take half of the memory limit.
  resources:
    requests:
      cpu: "100m"
      memory: "256Mi"
    limits:
      cpu: "2"
      memory: "1Gi"
logging:
  # debug, info, warn or error.
  level: "info"
  # text, or json for one object a line.
  format: "text"
# By default the controller issues and renews its own certificate.
webhookCertificate:
  # Serve the certificate in this Secret, and follow its renewals. With certManager, empty means
  # ascend-dra-webhook-tls.
  secretName: ""
  certManager:
    # Create a Certificate of cert-manager that fills that Secret.
    enabled: false
    # Its issuer: {name, kind, group}. Empty creates a self-signed Issuer.
    issuerRef: {}
scoring:
  # Opens the port on which schedulers get node scores, for URLs with this token; see docs/guides/packing.md. Make
  # one with: openssl rand -hex 16
  token: ""
networkPolicy:
  # Admit only the ports that authenticate their callers.
  enabled: true
  # The peers that may connect, as in a NetworkPolicy. They must include the API server, Prometheus and any
  # scheduler that gets scores. Empty means any.
  from: []
# Simulates chips on each node that runs the plugin, so that the driver can be tried on any cluster.
simulator:
  # The node's real devices are then not touched.
  enabled: false
  # The number and the model of each node's chips.
  chips: "8x910B4"
  # Empty means the simulator's default. Shares need 25.5.0 or later.
  driverVersion: ""
  # Empty means ascend-dra/simulator, with the driver's tag. A name may end in @sha256:HEX.
  image: ""
monitoring:
  # Whether to create a PodMonitor and a PrometheusRule: true, false, or auto to create them if the operator is
  # installed.
  prometheusOperator: "auto"
  # Labels for both objects, for a Prometheus that selects them by label, as in {release: kube-prometheus-stack}.
  labels: {}
  # Between two scrapes.
  interval: "30s"
  # Put the alerts into the PrometheusRule.
  alerts: true
  # Also record the metrics under the names of npu-exporter, openFuyao and HAMi, for dashboards that use those.
  compatibleNames: false
  # Create a ConfigMap with the dashboard, for Grafana's sidecar.
  dashboard: true
