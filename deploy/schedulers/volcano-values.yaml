# Values for the Helm chart of Volcano 1.15.
custom:
  # Volcano has feature gates of its own. Remove this line on a cluster where these two are off.
  scheduler_feature_gates: DRAPartitionableDevices=true,DRAConsumableCapacity=true
  scheduler_config_override: |
    actions: "enqueue, allocate, backfill"
    tiers:
      - plugins:
          - name: priority
          - name: gang
            enablePreemptable: false
          - name: conformance
      - plugins:
          - name: overcommit
          - name: drf
            enablePreemptable: false
          - name: predicates
            arguments:
              predicate.DynamicResourceAllocationEnable: true
          # Replaces the proportion plugin, which does not support device classes.
          - name: capacity
            arguments:
              capacity.DynamicResourceAllocationEnable: true
              capacity.DRAConsumableCapacityEnable: true
          - name: nodeorder
          - name: binpack
          - name: extender
            arguments:
              # TOKEN is the value scoring.token of the ascend-dra chart.
              extender.urlPrefix: http://ascend-dra-scoring.ascend-dra.svc/TOKEN
              extender.prioritizeVerb: prioritize
              extender.httpTimeout: 1s
              extender.ignorable: true
