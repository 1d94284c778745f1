# Two teams that borrow each other's unused quota, and take their own back when they need it.
# It needs deploy/schedulers/kueue.yaml. For Jobs that request cpu or memory, give those a quota too.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: ascend}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: vision}
spec:
  cohortName: ascend
  namespaceSelector: {}
  preemption: {reclaimWithinCohort: Any}
  resourceGroups:
    - coveredResources: [ascend-cards, ascend-vnpus, ascend-shares]
      flavors:
        - name: ascend
          resources:
            - {name: ascend-cards, nominalQuota: 2}
            - {name: ascend-vnpus, nominalQuota: 1}
            - {name: ascend-shares, nominalQuota: 2}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: vision}
spec: {clusterQueue: vision}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: speech}
spec:
  cohortName: ascend
  namespaceSelector: {}
  preemption: {reclaimWithinCohort: Any}
  resourceGroups:
    - coveredResources: [ascend-cards, ascend-vnpus, ascend-shares]
      flavors:
        - name: ascend
          resources:
            - {name: ascend-cards, nominalQuota: 2}
            - {name: ascend-vnpus, nominalQuota: 1}
            - {name: ascend-shares, nominalQuota: 2}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: speech}
spec: {clusterQueue: speech}
