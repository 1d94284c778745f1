# A training job on all the cards of two 8-card nodes. kube-scheduler places each worker when it can;
# ../volcano/gang.yaml starts both or neither.

# One request for each card. Before Kubernetes 1.36, `count: 8` delays the scheduler on every node with seven free cards.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: eight-cards
spec:
  spec:
    devices:
      requests:
        - name: card-0
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 0'}}]
        - name: card-1
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 1'}}]
        - name: card-2
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 2'}}]
        - name: card-3
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 3'}}]
        - name: card-4
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 4'}}]
        - name: card-5
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 5'}}]
        - name: card-6
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 6'}}]
        - name: card-7
          exactly:
            deviceClassName: ascend-npu
            selectors: [{cel: {expression: 'device.attributes["npu.ascend-dra.io"].index == 7'}}]
---
# Gives each worker a name, such as training-0.training.
apiVersion: v1
kind: Service
metadata:
  name: training
spec:
  clusterIP: None
  selector: {job-name: training}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: training
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      subdomain: training
      restartPolicy: Never
      resourceClaims:
        - name: npu
          resourceClaimTemplateName: eight-cards
      containers:
        - name: worker
          image: ascend-dra/workload:dev
          # A real one: torchrun --nnodes 2 --nproc-per-node 8 --node-rank $JOB_COMPLETION_INDEX --master-addr $MASTER_ADDR ...
          command: [npu-burn, --seconds, "5"]
          env:
            - {name: MASTER_ADDR, value: training-0.training}
          resources:
            claims: [{name: npu}]
