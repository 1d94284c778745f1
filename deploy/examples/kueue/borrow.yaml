# One team's Jobs, with claims. They take the quota of both teams. Apply teams.yaml first.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: card}
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly: {deviceClassName: ascend-npu}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: vnpu}
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly: {deviceClassName: ascend-vnpu}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: share}
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly: {deviceClassName: ascend-share, capacity: {requests: {cores: 20, memory: 4Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: vision-cards
  labels: {kueue.x-k8s.io/queue-name: vision}
spec:
  parallelism: 3
  completions: 3
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      resourceClaims: [{name: npu, resourceClaimTemplateName: card}]
      containers:
        - name: main
          image: ascend-dra/workload:dev
          command: [sleep, "600"]
          resources: {claims: [{name: npu}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: vision-vnpus
  labels: {kueue.x-k8s.io/queue-name: vision}
spec:
  parallelism: 2
  completions: 2
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      resourceClaims: [{name: npu, resourceClaimTemplateName: vnpu}]
      containers:
        - name: main
          image: ascend-dra/workload:dev
          command: [sleep, "600"]
          resources: {claims: [{name: npu}]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: vision-shares
  labels: {kueue.x-k8s.io/queue-name: vision}
spec:
  parallelism: 3
  completions: 3
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      resourceClaims: [{name: npu, resourceClaimTemplateName: share}]
      containers:
        - name: main
          image: ascend-dra/workload:dev
          command: [sleep, "600"]
          resources: {claims: [{name: npu}]}
