# Four workers with two cards each, which start together or not at all. Apply queue.yaml first.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: gang
spec:
  spec:
    devices:
      requests:
        - name: npu
          exactly:
            deviceClassName: ascend-npu
            count: 2
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: gang
spec:
  schedulerName: volcano
  queue: research
  minAvailable: 4
  # Give each worker its index and the others' host names.
  plugins: {env: [], svc: []}
  policies:
    - {event: PodEvicted, action: RestartJob}
  tasks:
    - name: worker
      replicas: 4
      template:
        spec:
          restartPolicy: Never
          resourceClaims:
            - name: npu
              resourceClaimTemplateName: gang
          containers:
            - name: worker
              image: ascend-dra/workload:dev
              command: [npu-burn, --seconds, "5"]
              resources:
                requests: {cpu: 100m, memory: 64Mi}
                claims: [{name: npu}]
