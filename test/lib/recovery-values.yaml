# For the disruptive tests, which share a cluster with short timeouts and with eviction from unhealthy chips.
settings:
  health: {evict: true, recoverySeconds: 2, hangSeconds: 6}
