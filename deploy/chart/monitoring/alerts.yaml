# A Prometheus rule file. The chart wraps it in a PrometheusRule; without the operator, load it unchanged.
groups:
  - name: ascend-dra
    rules:
      - alert: NpuChipUnhealthy
        expr: max by (node, chip) (ascend_dra_chip_healthy) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Chip {{ $labels.chip }} of {{ $labels.node }} is withheld for a fault; kubectl npu top names it.
      - alert: NpuChipHot
        expr: max by (node, chip) (ascend_dra_chip_temperature_celsius) > 90
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Chip {{ $labels.chip }} of {{ $labels.node }} is at {{ $value }} C; check its cooling.
      - alert: NpuChipIsolated
        expr: max by (node, chip) (ascend_dra_chip_isolated) == 1
        labels: {severity: warning}
        annotations:
          summary: Chip {{ $labels.chip }} of {{ $labels.node }} stays withheld until its fault history is cleared; kubectl npu top says why.
      - alert: NpuLinkBroken
        expr: max by (node, chip) (ascend_dra_chip_link_broken) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Chip {{ $labels.chip }} of {{ $labels.node }} serves only pods with one chip; kubectl npu top names the broken link.
      - alert: NpuLinkDegraded
        expr: max by (node, chip) (ascend_dra_link_state == 1)
        for: 10m
        labels: {severity: info}
        annotations:
          summary: Some UB ports of chip {{ $labels.chip }} of {{ $labels.node }} are down; check their cables.
      - alert: NpuHccsErrors
        expr: max by (node, chip) (increase(ascend_dra_hccs_crc_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The HCCS link of chip {{ $labels.chip }} of {{ $labels.node }} keeps corrupting packets; have the board looked at.
      - alert: NpuRoceErrors
        expr: max by (node, chip) (increase(ascend_dra_roce_fcs_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The network port of chip {{ $labels.chip }} of {{ $labels.node }} keeps receiving corrupt frames; check its cable and optical module.
      - alert: NpuHbmUncorrectableError
        expr: max by (node, chip) (increase(ascend_dra_hbm_double_bit_errors_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: The HBM of chip {{ $labels.chip }} of {{ $labels.node }} had a double-bit error; restart its workloads.
      - alert: NpuHbmCorrectedErrors
        expr: max by (node, chip) (increase(ascend_dra_hbm_single_bit_errors_total[1h])) > 1000
        labels: {severity: info}
        annotations:
          summary: The HBM of chip {{ $labels.chip }} of {{ $labels.node }} corrects over 1000 errors an hour; plan to have it looked at.
      - alert: NpuNodeNotServing
        expr: max by (node) (ascend_dra_node_serving) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has NPUs but offers none; kubectl npu doctor says why."
      - alert: NpuDriverNotScraped
        expr: max by (instance) (up{job="ascend-dra"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The driver on {{ $labels.instance }} cannot be scraped; check its pod and any NetworkPolicy.
      - alert: NpuControllerMissing
        expr: absent(ascend_dra_controller_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No controller leads, so offers do not change; check its pods.
      - alert: NpuPublishingFails
        expr: sum(rate(ascend_dra_publish_failures_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The controller cannot write ResourceSlices; its log has the API server's answer.
      - alert: NpuPrepareFails
        expr: sum by (instance, operation) (rate(ascend_dra_prepare_failures_total{reason="error"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot {{ $labels.operation }} claims; the pods' Events say why."
      - alert: NpuCollisions
        expr: sum(increase(ascend_dra_collisions_total[1h])) > 5
        labels: {severity: warning}
        annotations:
          summary: The scheduler keeps giving out devices twice; kubectl npu doctor names the release that mends it.
      - alert: NpuPodsWaiting
        # Borrowers are expected to queue.
        expr: sum by (namespace) (ascend_dra_waiting_pods{type!="spare"}) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Pods in {{ $labels.namespace }} wait for NPUs; kubectl npu why POD says for what.
      - alert: NpuShareOutOfMemory
        expr: time() - max by (namespace, pod) (max_over_time(ascend_dra_claim_last_refusal_timestamp_seconds[15m])) < 900
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} was refused NPU memory or a process; its Events give the quota and the request."
