# The chip catalogue. The settings' `models` is merged over it.
#
#   chipNames         the names that the HDK reports for the model; a final * stands for any ending
#   aiCores           the core counts of its variants; each chip reports its own
#   aiCpus            AI CPUs of the whole chip; aiCpusWhenSplit where splitting frees one more
#   memory            the memory sizes of its variants; reported is the HDK's total, where that is less than nominal
#   reservedMemory    the part of the reported total that no workload can allocate
#   linkGroupSize     consecutive chips that can work together, where the HDK does not report link groups
#   setSizes          the numbers of chips that one container can use together, in some server
#   partitions        whether vNPUs are allocatable on it
#   shares            whether soft shares are allocatable on it
#   traits            splitByCoresAlone, vGroups, cardSplitsAsOne, pairedDies, fixedHcclPorts, rankTableV2,
#                     sizedByChip: see Model.Trait
#   boardIds          if set, the boards that accept its templates; on another board a chip gets the templates of the
#                     model that lists that board, or no vNPUs
#   templates         its vNPU sizes; memoryPercent is the part of the allocatable memory
#   vnpusFromDriver   the first driver release that creates its vNPUs
#   mainboards        if set, its kinds of server or card: their mainboard ids, their own linkGroupSize, and whether
#                     soft shares are allocatable on them. On a mainboard that is not listed, they are not
#   vendorName        what Huawei's plugin calls it in a pod's annotations, if not Ascend910, Ascend310P or Ascend310
#   deviceFolders     folders whose device nodes all its containers get
#   hostFiles         more files and folders that its containers get, where the host has them; a final * as above
models:
  # With 24 or 48 GB, alone on a card or as the two chips of an Atlas 300I Duo.
  310P3:
    chipNames: [310P3]
    aiCores: [8]
    aiCpus: 7
    media: {vpc: 12, venc: 3, vdec: 12, jpegd: 16, jpege: 8}
    memory: [{nominal: 24Gi, reported: 21527Mi}, {nominal: 48Gi, reported: 43693Mi}]
    reservedMemory: 2Gi
    setSizes: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
    partitions: true
    shares: true
    traits: [vGroups, cardSplitsAsOne, fixedHcclPorts]
    templates:
      - {name: vir01, aiCores: 1, aiCpus: 1, aiCpuLevel: low, memoryPercent: 12.5,
         media: {vpc: 1, venc: 0, vdec: 1, jpegd: 2, jpege: 1}}
      - {name: vir02_1c, aiCores: 2, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 3, venc: 0, vdec: 3, jpegd: 4, jpege: 2}}
      - {name: vir02, aiCores: 2, aiCpus: 2, aiCpuLevel: high, memoryPercent: 25,
         media: {vpc: 3, venc: 1, vdec: 3, jpegd: 4, jpege: 2}}
      - {name: vir04_3c, aiCores: 4, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 6, venc: 1, vdec: 6, jpegd: 8, jpege: 4}}
      - {name: vir04_3c_ndvpp, aiCores: 4, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 0, venc: 0, vdec: 0, jpegd: 0, jpege: 0}}
      - {name: vir04, aiCores: 4, aiCpus: 4, aiCpuLevel: high, memoryPercent: 50,
         media: {vpc: 6, venc: 2, vdec: 6, jpegd: 8, jpege: 4}}
      - {name: vir04_4c_dvpp, aiCores: 4, aiCpus: 4, aiCpuLevel: high, memoryPercent: 50,
         media: {vpc: 12, venc: 3, vdec: 12, jpegd: 16, jpege: 8}}

  # A chip named 910B, with no digit after it, is of this generation.
  910A:
    chipNames: [910A, 910B, 910ProA, 910ProB, 910PremiumA]
    aiCores: [30, 32]
    aiCpus: 14
    media: {vpc: 16, venc: 0, vdec: 16, jpegd: 16, jpege: 8}
    memory: [{nominal: 32Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 4
    setSizes: [1, 2, 4, 8]
    partitions: true
    shares: true
    traits: [splitByCoresAlone, fixedHcclPorts]
    templates:
      - {name: vir02, aiCores: 2, aiCpus: 1, aiCpuLevel: low, memoryPercent: 6.25,
         media: {vpc: 1, venc: 0, vdec: 1, jpegd: 1, jpege: 0}}
      - {name: vir04, aiCores: 4, aiCpus: 1, aiCpuLevel: low, memoryPercent: 12.5,
         media: {vpc: 2, venc: 0, vdec: 2, jpegd: 2, jpege: 1}}
      - {name: vir08, aiCores: 8, aiCpus: 3, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 4, venc: 0, vdec: 4, jpegd: 4, jpege: 2}}
      - {name: vir16, aiCores: 16, aiCpus: 7, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 8, venc: 0, vdec: 8, jpegd: 8, jpege: 4}}

  910B1:
    chipNames: [910B1]
    aiCores: [24, 25]
    aiCpus: 6
    media: {vpc: 10, venc: 0, vdec: 2, jpegd: 28, jpege: 4}
    memory: [{nominal: 64Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 8
    setSizes: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16]
    partitions: true
    shares: true
    boardIds: [19, 48, 49, 57, 58, 67, 80, 81] # hex 13 30 31 39 3A 43 50 51
    templates:
      - {name: vir06_1c_16g, aiCores: 6, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 7, jpege: 1}}
      - {name: vir12_3c_32g, aiCores: 12, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 5, venc: 0, vdec: 1, jpegd: 14, jpege: 2}}

  910B2:
    chipNames: [910B2, 910B2C]
    aiCores: [24]
    aiCpus: 6
    media: {vpc: 10, venc: 0, vdec: 2, jpegd: 28, jpege: 4}
    memory: [{nominal: 64Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 8
    setSizes: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16]
    partitions: true
    shares: true
    boardIds: [19, 48, 49, 57, 58, 67, 80, 81] # hex 13 30 31 39 3A 43 50 51
    templates:
      - {name: vir06_1c_16g, aiCores: 6, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 7, jpege: 1}}
      - {name: vir12_3c_32g, aiCores: 12, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 5, venc: 0, vdec: 1, jpegd: 14, jpege: 2}}

  910B3:
    chipNames: [910B3]
    aiCores: [20]
    aiCpus: 6
    aiCpusWhenSplit: 7
    media: {vpc: 9, venc: 0, vdec: 2, jpegd: 24, jpege: 4}
    memory: [{nominal: 64Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 8
    setSizes: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16]
    partitions: true
    shares: true
    boardIds: [16, 18, 50, 56, 59, 62, 66, 83] # hex 10 12 32 38 3B 3E 42 53
    templates:
      - {name: vir05_1c_16g, aiCores: 5, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 6, jpege: 1}}
      - {name: vir10_3c_32g, aiCores: 10, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 4, venc: 0, vdec: 1, jpegd: 12, jpege: 2}}

  910B4:
    chipNames: [910B4]
    aiCores: [20]
    aiCpus: 6
    aiCpusWhenSplit: 7
    media: {vpc: 9, venc: 0, vdec: 2, jpegd: 24, jpege: 4}
    memory: [{nominal: 32Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 8
    setSizes: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16]
    partitions: true
    shares: true
    boardIds: [17, 40, 41, 51, 52, 55, 60, 61, 64, 65, 82, 84] # hex 11 28 29 33 34 37 3C 3D 40 41 52 54
    templates:
      - {name: vir05_1c_8g, aiCores: 5, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 6, jpege: 1}}
      - {name: vir10_3c_16g, aiCores: 10, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 4, venc: 0, vdec: 1, jpegd: 12, jpege: 2}}
      - {name: vir10_3c_16g_nm, aiCores: 10, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 0, venc: 0, vdec: 0, jpegd: 0, jpege: 0}}
      - {name: vir10_4c_16g_m, aiCores: 10, aiCpus: 4, aiCpuLevel: high, memoryPercent: 50,
         media: {vpc: 9, venc: 0, vdec: 2, jpegd: 24, jpege: 4}}

  910B4-1:
    chipNames: [910B4-1]
    aiCores: [20]
    aiCpus: 6
    aiCpusWhenSplit: 7
    media: {vpc: 9, venc: 0, vdec: 2, jpegd: 24, jpege: 4}
    memory: [{nominal: 64Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 8
    setSizes: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16]
    partitions: true
    shares: true
    boardIds: [16, 18, 50, 56, 59, 62, 66, 83] # hex 10 12 32 38 3B 3E 42 53
    templates:
      - {name: vir05_1c_16g, aiCores: 5, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 6, jpege: 1}}
      - {name: vir10_3c_32g, aiCores: 10, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50,
         media: {vpc: 4, venc: 0, vdec: 1, jpegd: 12, jpege: 2}}

  # Its media units are unpublished, and taken to be the 910B's.
  A3:
    chipNames: [Ascend910]
    aiCores: [20, 24]
    aiCpus: 6
    media: {vpc: 10, venc: 0, vdec: 2, jpegd: 28, jpege: 4}
    memory: [{nominal: 64Gi}]
    reservedMemory: 4Gi
    setSizes: [1, 2, 4, 6, 8, 10, 12, 14, 16]
    partitions: true
    vnpusFromDriver: "26.0"
    shares: true
    traits: [pairedDies]
    templates:
      - {name: vir05_1c_16g, aiCores: 5, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25, onlyWithAiCores: 20,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 6, jpege: 1}}
      - {name: vir10_3c_32g, aiCores: 10, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50, onlyWithAiCores: 20,
         media: {vpc: 4, venc: 0, vdec: 1, jpegd: 12, jpege: 2}}
      - {name: vir06_1c_16g, aiCores: 6, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25, onlyWithAiCores: 24,
         media: {vpc: 2, venc: 0, vdec: 0, jpegd: 7, jpege: 1}}
      - {name: vir12_3c_32g, aiCores: 12, aiCpus: 3, aiCpuLevel: low, memoryPercent: 50, onlyWithAiCores: 24,
         media: {vpc: 5, venc: 0, vdec: 1, jpegd: 14, jpege: 2}}
  # The 950PR and the 950DT, with 28 to 36 cores and 56 to 144 GiB. Its AI CPUs and media units are unpublished.
  "950":
    chipNames: ["Ascend950*"]
    aiCores: [36]
    aiCpus: 0
    media: {vpc: 0, venc: 0, vdec: 0, jpegd: 0, jpege: 0}
    memory: [{nominal: 144Gi}]
    reservedMemory: 4Gi
    linkGroupSize: 8
    partitions: false
    shares: true
    traits: [sizedByChip, rankTableV2]
    mainboards:
      - {ids: [104], linkGroupSize: 1, shares: true} # hex 68: an Atlas 350 card alone
      - {ids: [106, 107], linkGroupSize: 2, shares: true} # hex 6A in the driver, 6B in MindCluster: a bridged pair
      - {ids: [108], linkGroupSize: 4, shares: true} # hex 6C: four bridged cards
      - {ids: [35, 37, 39, 3, 7], linkGroupSize: 8, shares: false} # hex 23 25 27: Atlas 850; 03 07: Atlas 950
    vendorName: npu
    deviceFolders: [/dev/uburma, /dev/ummu]
    hostFiles: [/etc/hccl_rootinfo.json, /usr/local/Ascend/driver/topo, /usr/lib64/libummu*, /usr/lib64/liburma*,
                /usr/lib64/libnl*, /usr/lib64/urma, /usr/bin/urma_admin, /usr/bin/urma_perftest, /usr/bin/urma_ping]
