# NpuNodeCrdTest checks this file against the Java records.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: npunodes.npu.ascend-dra.io
spec:
  group: npu.ascend-dra.io
  scope: Cluster
  names: {kind: NpuNode, listKind: NpuNodeList, plural: npunodes, singular: npunode}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Status, type: string, jsonPath: .status.phase}
        - {name: Model, type: string, jsonPath: .status.summary.model}
        - {name: Chips, type: integer, jsonPath: .status.summary.chips}
        - {name: Healthy, type: integer, jsonPath: .status.summary.healthy}
        - {name: Free, type: integer, jsonPath: .status.summary.free}
        - {name: Whole, type: integer, jsonPath: .status.summary.whole}
        - {name: Partitioned, type: integer, jsonPath: .status.summary.partitioned}
        - {name: Shared, type: integer, jsonPath: .status.summary.shared}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Driver, type: string, jsonPath: .status.driverVersion, priority: 1}
        - {name: Message, type: string, jsonPath: .status.message}
      schema:
        openAPIV3Schema:
          type: object
          description: One node's NPUs, as its plugin reports them. It has the Node's name.
          required: [status]
          properties:
            status:
              type: object
              required: [phase, summary, chips, prepared, vnpus]
              properties:
                phase:
                  type: string
                  enum: [Serving, Stopped, Unavailable]
                  description: Devices are allocatable only while the plugin is Serving.
                message: {type: string, description: The node's problem. Absent if it has none.}
                pluginPod: {type: string, description: The plugin pod that wrote this status. Devices are allocatable only while it is ready.}
                driverVersion: {type: string, description: The version of the host's Ascend driver.}
                summary:
                  type: object
                  description: Counts of chips. A free chip is healthy, idle and in service.
                  required: [model, chips, healthy, free, whole, partitioned, shared]
                  properties:
                    model: {type: string}
                    chips: {type: integer}
                    healthy: {type: integer}
                    free: {type: integer}
                    whole: {type: integer}
                    partitioned: {type: integer}
                    shared: {type: integer}
                chips:
                  type: array
                  maxItems: 128
                  items:
                    type: object
                    required: [index, model, uuid, card, linkGroup, numaNode, pciBusId, aiCores, memory]
                    properties:
                      index: {type: integer, minimum: 0, maximum: 1023, description: The physical id.}
                      deviceNumber: {type: integer, minimum: 0, maximum: 1023, description: "The N of /dev/davinciN, if that is not the index."}
                      model: {type: string, maxLength: 64}
                      uuid: {type: string, maxLength: 64}
                      card: {type: integer, format: int32}
                      linkGroup: {type: integer, format: int32, description: Chips of one link group can be used together.}
                      numaNode: {type: integer, format: int32, description: "-1 where the machine has none."}
                      pciBusId: {type: string, maxLength: 64}
                      pcieRoot: {type: string, maxLength: 64}
                      address: {type: string, maxLength: 64}
                      aiCores: {type: integer, minimum: 0, maximum: 1024}
                      memory:
                        type: string
                        pattern: "^[0-9]{1,9}[MG]i$"
                        description: The memory that a workload can allocate.
                      fault: {type: string, description: Why the chip is unhealthy.}
                      brokenSince: {type: string, format: date-time, description: When the fault began to affect running workloads.}
                      brokenLink: {type: string, description: "Which link is broken, if one keeps it from work on several chips."}
                      cannotSplit: {type: string, description: Why this node cannot make vNPUs of it.}
                      cannotShare: {type: string, description: Why this node cannot share it.}
                      templatesFrom: {type: string, description: "The model whose vNPU templates its board accepts, if not its own."}
                      superPod:
                        type: object
                        description: Its place in a super-pod, if its server is in one.
                        required: [id, serverIndex, sdid]
                        properties:
                          id: {type: integer, minimum: 0, maximum: 4294967295}
                          serverIndex: {type: integer, format: int32}
                          sdid: {type: integer, minimum: 0, maximum: 4294967295}
                prepared:
                  type: array
                  description: The devices that are prepared for claims.
                  items:
                    type: object
                    required: [claim, claimUid, device]
                    properties:
                      claim: {type: string, description: namespace/name}
                      claimUid: {type: string}
                      device: {type: string}
                      vnpuId: {type: integer, format: int32}
                      cores: {type: integer, minimum: 0, maximum: 100}
                      memory: {type: string, pattern: "^[0-9]{1,9}[MG]i$"}
                      policy: {type: string, enum: [fixed-share, elastic, best-effort]}
                vnpus:
                  type: array
                  description: Every vNPU that exists. Only a requested reset destroys a foreign one.
                  items:
                    type: object
                    required: [chip, id, template, foreign]
                    properties:
                      chip: {type: integer, format: int32}
                      id: {type: integer, format: int32}
                      template: {type: string}
                      group: {type: integer, format: int32}
                      foreign: {type: boolean}
                spare:
                  type: array
                  description: What each chip can lend in all, with what it has lent already. Absent unless settings.spare is enabled.
                  maxItems: 128
                  items:
                    type: object
                    required: [chip, memory, tenants, processes]
                    properties:
                      chip: {type: integer, format: int32}
                      memory: {type: string, pattern: "^[0-9]{1,9}[MG]i$"}
                      tenants: {type: integer, minimum: 0, maximum: 20}
                      processes: {type: integer, minimum: 0, maximum: 40}
                      whyNone: {type: string, description: Why the chip lends nothing.}
                resets:
                  type: object
                  required: [token, groups, recent]
                  properties:
                    token: {type: string, description: What the next request for a reset must carry.}
                    groups:
                      type: array
                      description: The chips that a reset takes down together.
                      items: {type: array, items: {type: integer, format: int32}}
                    recent:
                      type: array
                      description: "The last resets, oldest first."
                      items:
                        type: object
                        required: [id, chip, chips, automatic, phase, since]
                        properties:
                          id: {type: string}
                          chip: {type: integer, format: int32}
                          chips: {type: array, items: {type: integer, format: int32}}
                          automatic: {type: boolean}
                          phase: {type: string, enum: [Preparing, Resetting, Booting, Succeeded, Refused, Failed]}
                          since: {type: string, format: date-time, description: When the phase began.}
                          message: {type: string}
