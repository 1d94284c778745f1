# Generated from deploy/chart/values.schema.json by: mvn -pl api test -Dtest=ChartValuesTest -Dregenerate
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
