# Offer a chip's share only while shares need it. Turn this off only where every scheduler in use has the allocator
# of Kubernetes 1.36.2 or later: older ones give out a card whose chip is already shared.
steering: true

# Where the host's /dev, /sys, /etc and driver are, as the container runtime sees them.
hostRoot: /
kubeletDir: /var/lib/kubelet
cdiDir: /var/run/cdi
# The ledger, the shim and the shares' files. It must survive a reboot and allow execution.
stateDir: /var/lib/ascend-dra

# Added to every container that has a claim: [{hostPath, containerPath, writable}]
extraMounts: []

shares:
  # Charged to a share for each process that opens the chip, because the runtime's own memory cannot be counted.
  processReserve: 128Mi
  # A chip takes 63 processes in all.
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

# Chips that are always split the same way: [{nodes, chips, templates}] or [{nodes, chips, shares}]
fixedChips: []

# For kubectl npu usage: [{deviceClass, policy, model, from, until, perChipHour, perGibHour}]
prices: []
