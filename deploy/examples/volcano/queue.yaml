# A Volcano queue with quotas by device class. It needs deploy/schedulers/volcano-values.yaml.
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: research
spec:
  # Once a class is listed, Volcano never places a request for a capacity that is not listed.
  capability:
    deviceclass/ascend-npu: 16
    deviceclass/ascend-vnpu: 8
    cores.deviceclass/ascend-vnpu: 400
    memory.deviceclass/ascend-vnpu: 112Gi
    cores.deviceclass/ascend-share: 400
    memory.deviceclass/ascend-share: 112Gi
    # A share or a vNPU that is spread requests one.
    seats.deviceclass/ascend-vnpu: 8
    seats.deviceclass/ascend-share: 80
    processes.deviceclass/ascend-share: 160
