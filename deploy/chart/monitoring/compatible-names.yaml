# Records other exporters' metrics from this driver's. In each set, `labels` maps each of their labels to ours. Other
# labels are dropped.
npu-exporter:
  - labels: {node: node}
    metrics:
      machine_npu_nums: count by (node) (ascend_dra_chip_healthy)
  - labels: {node: node, id: chip, model_name: model, vdie_id: uuid, pcie_bus_info: pci_bus_id}
    metrics:
      npu_chip_info_utilization: 100 * ascend_dra_chip_utilization_ratio
      npu_chip_info_temperature: ascend_dra_chip_temperature_celsius
      npu_chip_info_power: ascend_dra_chip_power_watts
      npu_chip_info_health_status: ascend_dra_chip_healthy
      npu_chip_info_hbm_total_memory: ascend_dra_chip_memory_size_bytes{model!~"310.*"} / 2^20
      npu_chip_info_hbm_used_memory: ascend_dra_chip_memory_used_bytes{model!~"310.*"} / 2^20
      npu_chip_info_total_memory: ascend_dra_chip_memory_size_bytes{model=~"310.*"} / 2^20
      npu_chip_info_used_memory: ascend_dra_chip_memory_used_bytes{model=~"310.*"} / 2^20
  - labels:
      {node: node, id: chip, model_name: model, vdie_id: uuid, pcie_bus_info: pci_bus_id,
       namespace: namespace, pod_name: pod, container_name: container}
    metrics:
      container_npu_utilization: ascend_dra_claim_cores_used{type!="partition"}
      container_npu_total_memory: ascend_dra_claim_memory_bought_bytes{type!="partition"} / 2^20
      container_npu_used_memory: ascend_dra_claim_memory_used_bytes{type!="partition"} / 2^20
  - labels:
      {node: node, id: chip, model_name: model, v_dev_id: device, namespace: namespace, pod_name: pod, container_name: container}
    metrics:
      vnpu_pod_aicore_utilization: 100 * ascend_dra_claim_cores_used{type="partition"} / ascend_dra_claim_cores_bought
      vnpu_pod_total_memory: ascend_dra_claim_memory_bought_bytes{type="partition"} / 2^10
      vnpu_pod_used_memory: ascend_dra_claim_memory_used_bytes{type="partition"} / 2^10
openfuyao:
  - labels: {nodeName: node, npuUUid: uuid}
    metrics:
      xpu_vnpu_num: count by (node, uuid) (ascend_dra_claim_cores_bought{type!="card"})
      xpu_vnpu_pod_num: count by (node, uuid) (count by (node, uuid, pod_uid) (ascend_dra_claim_cores_bought{type!="card"}))
  - labels: {nodeName: node, npuUUid: uuid, podUid: pod_uid, cntrName: container, vnpuId: device}
    metrics:
      xpu_vnpu_mem_util: 100 * ascend_dra_claim_memory_used_bytes{type!="card"} / ascend_dra_claim_memory_bought_bytes
# HAMi's "ratios" of cores are in percent. `prefixes` go before the values of its labels.
hami:
  # Its Ascend device plugin.
  - labels: {node: node, device_index: chip, device_uuid: uuid, device_type: model}
    prefixes: {device_type: Ascend-}
    metrics:
      hami_host_gpu_memory_used_bytes: ascend_dra_chip_memory_used_bytes
      hami_host_gpu_utilization_ratio: 100 * ascend_dra_chip_utilization_ratio
  - labels: {node: node, namespace: namespace, pod: pod, container: container, vdevice_index: device, device_uuid: uuid}
    metrics:
      hami_vgpu_memory_used_bytes: ascend_dra_claim_memory_used_bytes
      hami_vgpu_memory_limit_bytes: ascend_dra_claim_memory_bought_bytes
      hami_container_device_utilization_ratio: ascend_dra_claim_cores_used
  # Its scheduler, which reports 0 for an idle chip.
  - labels: {node: node, device_index: chip, device_uuid: uuid, device_type: model}
    prefixes: {device_type: Ascend}
    metrics:
      hami_gpu_memory_limit_bytes: ascend_dra_chip_memory_allocatable_bytes
      hami_gpu_core_limit_ratio: &allCores 100 + 0 * ascend_dra_chip_healthy
      hami_gpu_memory_allocated_bytes: &memory
        sum by (node, chip, uuid, model) (ascend_dra_claim_memory_bought_bytes or 0 * ascend_dra_chip_healthy)
      hami_gpu_core_allocated_ratio: &cores
        sum by (node, chip, uuid, model) (ascend_dra_claim_cores_bought or 0 * ascend_dra_chip_healthy)
      hami_gpu_shared_count: &tenants
        sum by (node, chip, uuid, model) (1 + 0 * ascend_dra_claim_cores_bought or 0 * ascend_dra_chip_healthy)
      hami_node_gpu_overview: *memory
      hami_node_gpu_memory_allocated_ratio: &fraction
        sum by (node, chip, uuid, model) (ascend_dra_claim_memory_bought_bytes or 0 * ascend_dra_chip_healthy)
        / max by (node, chip, uuid, model) (ascend_dra_chip_memory_allocatable_bytes)
  - labels: {node: node, namespace: namespace, pod: pod, container_index: container, device_uuid: uuid}
    metrics:
      hami_vgpu_memory_allocated_bytes: ascend_dra_claim_memory_bought_bytes
      hami_vgpu_core_allocated_ratio: ascend_dra_claim_cores_bought
  # The scheduler's legacy names.
  - labels: {nodeid: node, deviceidx: chip, deviceuuid: uuid, devicetype: model}
    prefixes: {devicetype: Ascend}
    metrics:
      GPUDeviceMemoryLimit: ascend_dra_chip_memory_allocatable_bytes
      GPUDeviceCoreLimit: *allCores
      GPUDeviceMemoryAllocated: *memory
      GPUDeviceCoreAllocated: *cores
      GPUDeviceSharedNum: *tenants
      nodeGPUOverview: *memory
      nodeGPUMemoryPercentage: *fraction
  - labels: {nodename: node, podnamespace: namespace, podname: pod, containeridx: container, deviceuuid: uuid}
    metrics:
      vGPUMemoryAllocated: ascend_dra_claim_memory_bought_bytes
      vGPUCoreAllocated: ascend_dra_claim_cores_bought
