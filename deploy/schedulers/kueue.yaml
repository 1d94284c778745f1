# Add this to Kueue's configuration, the key controller_manager_config.yaml of its ConfigMap kueue-manager-config.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
# For Kueue 0.17 only. Later releases count claims by default.
featureGates:
  DynamicResourceAllocation: true
resources:
  # For pods with claims. Kueue refuses a class that is not listed, so add your own.
  deviceClassMappings:
    - {name: ascend-cards, deviceClassNames: [ascend-npu]}
    - {name: ascend-vnpus, deviceClassNames: [ascend-vnpu]}
    - {name: ascend-shares, deviceClassNames: [ascend-share]}
    - {name: ascend-spares, deviceClassNames: [ascend-spare]}
  # For Jobs that name another vendor's resources. Only their pods are translated, so Kueue sees these names.
  # Add those that your teams use.
  transformations:
    - {input: huawei.com/Ascend910, strategy: Replace, outputs: {ascend-cards: 1}}
    - {input: huawei.com/Ascend310P, strategy: Replace, outputs: {ascend-cards: 1}}
    - {input: huawei.com/npu, strategy: Replace, outputs: {ascend-cards: 1}}
    - {input: huawei.com/Ascend910-5c.1cpu.8g, strategy: Replace, outputs: {ascend-vnpus: 1}}
    - {input: huawei.com/Ascend910-10c.3cpu.16g, strategy: Replace, outputs: {ascend-vnpus: 1}}
    - {input: huawei.com/vnpu-number, strategy: Replace, outputs: {ascend-shares: 1}}
  # A share counts as one, whatever its size.
  excludeResourcePrefixes: [huawei.com/vnpu-cores, huawei.com/vnpu-memory]
