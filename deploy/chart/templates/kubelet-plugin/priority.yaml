# With a class that preempts, the second pod of a rollout would evict a workload from a full node.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: ascend-dra-plugin
  labels: {{- include "ascend-dra.labels" . | nindent 4 }}
value: 1000000000
preemptionPolicy: Never
description: For the kubelet plugin of ascend-dra.
