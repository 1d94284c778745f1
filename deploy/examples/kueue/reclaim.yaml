# The other team's Jobs, written for other vendors' plugins. Kueue suspends those of borrow.yaml for them.
apiVersion: batch/v1
kind: Job
metadata:
  name: speech-cards
  labels: {kueue.x-k8s.io/queue-name: speech}
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: ascend-dra/workload:dev
          command: [sleep, "600"]
          resources: {limits: {huawei.com/Ascend910: 2}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: speech-vnpus
  labels: {kueue.x-k8s.io/queue-name: speech}
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: ascend-dra/workload:dev
          command: [sleep, "600"]
          resources: {limits: {huawei.com/Ascend910-5c.1cpu.8g: 1}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: speech-shares
  labels: {kueue.x-k8s.io/queue-name: speech}
spec:
  parallelism: 2
  completions: 2
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: ascend-dra/workload:dev
          command: [sleep, "600"]
          resources:
            limits: {huawei.com/vnpu-number: 1, huawei.com/vnpu-cores: 20, huawei.com/vnpu-memory.1Gi: 4}
