# A job on two whole A3 servers of one super-pod, whichever that is.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: a3-server
spec:
  spec:
    devices:
      requests:
        - name: npu
          # Before Kubernetes 1.36, write one request for each chip, as two-nodes.yaml does.
          exactly: {deviceClassName: ascend-npu, count: 16}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: super-pod
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      # The first pod may go to any node that has the label. The others must follow it.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: npu.ascend-dra.io/super-pod
              labelSelector:
                matchLabels: {batch.kubernetes.io/job-name: super-pod}
      resourceClaims:
        - name: npu
          resourceClaimTemplateName: a3-server
      containers:
        - name: worker
          image: ascend-dra/workload:dev
          command: [npu-burn, --seconds, "5"]
          resources:
            claims: [{name: npu}]
