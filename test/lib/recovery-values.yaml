# For the tests that break things: they share a cluster, in which waits are short and broken chips evict.
settings:
  health: {evict: true, recoverySeconds: 2, hangSeconds: 6}
