# The chart's values on the local cluster, where images are imported rather than pulled.
image:
  pullPolicy: Never
controller:
  replicas: 1
simulator:
  enabled: true
scoring:
  token: only-for-the-local-test-cluster
settings:
  spare: {enabled: true, windowSeconds: 10}
  preemption: {enabled: true}
  consolidation: {enabled: true}
