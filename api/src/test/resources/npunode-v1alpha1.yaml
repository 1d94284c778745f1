# Never edit this sample: every later release must open it.
apiVersion: npu.ascend-dra.io/v1alpha1
kind: NpuNode
metadata: {name: node-1}
status:
  phase: Stopped
  message: the plugin has stopped
  pluginPod: ascend-dra-kubelet-plugin-n895g
  driverVersion: 25.5.0
  summary: {model: 310P3, chips: 2, healthy: 1, free: 0, whole: 0, partitioned: 1, shared: 1}
  chips:
    - {index: 0, model: 310P3, uuid: A-0, card: 8, linkGroup: 0, numaNode: 0, pciBusId: "0000:01:00.0",
       pcieRoot: "pci0000:00", aiCores: 8, memory: 19479Mi, cannotShare: sharing a chip needs driver 25.5.0 or later}
    - {index: 1, model: 310P3, uuid: A-1, card: 16, linkGroup: 0, numaNode: -1, pciBusId: "0000:02:00.0",
       aiCores: 8, memory: 19479Mi, fault: the chip has a major alarm, cannotSplit: the HDK does not permit vNPUs here}
  prepared:
    - {claim: ml/detect, claimUid: "1", device: vnpu-0-vir02-0, vnpuId: 100}
    - {claim: ml/serve, claimUid: "2", device: share-1, cores: 30, memory: 8Gi, policy: elastic}
  vnpus:
    - {chip: 0, id: 100, template: vir02, group: 0, foreign: false}
    - {chip: 0, id: 101, template: vir01, foreign: true}
