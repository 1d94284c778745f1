# For `promtool test rules`. In each case one subject is in trouble and one is not, or not yet.
rule_files: [../../../../deploy/chart/monitoring/alerts.yaml]
tests:
  - name: chips
    input_series:
      - {series: 'ascend_dra_chip_healthy{node="a", chip="0"}', values: 1 0 1x20}
      - {series: 'ascend_dra_chip_healthy{node="a", chip="1"}', values: 0x20}
      - {series: 'ascend_dra_chip_temperature_celsius{node="a", chip="0"}', values: 95x20}
      - {series: 'ascend_dra_chip_temperature_celsius{node="a", chip="1"}', values: 80x20}
    alert_rule_test:
      - alertname: NpuChipUnhealthy
        eval_time: 3m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: warning}
            exp_annotations: {summary: Chip 1 of a is withheld for a fault; kubectl npu top names it.}
      - alertname: NpuChipHot
        eval_time: 11m
        exp_alerts:
          - exp_labels: {node: a, chip: "0", severity: warning}
            exp_annotations: {summary: Chip 0 of a is at 95 C; check its cooling.}
  - name: links and memory errors
    input_series:
      - {series: 'ascend_dra_chip_isolated{node="a", chip="0"}', values: 0x30}
      - {series: 'ascend_dra_chip_isolated{node="a", chip="1"}', values: 1x30}
      - {series: 'ascend_dra_chip_link_broken{node="a", chip="0"}', values: 0x19 1 0x10}
      - {series: 'ascend_dra_chip_link_broken{node="a", chip="1"}', values: 1x30}
      - {series: 'ascend_dra_link_state{node="a", chip="0"}', values: 0x30}
      - {series: 'ascend_dra_link_state{node="a", chip="1"}', values: 1x30}
      - {series: 'ascend_dra_hccs_crc_errors_total{node="a", chip="0"}', values: 0 50x30}
      - {series: 'ascend_dra_hccs_crc_errors_total{node="a", chip="1"}', values: 0+1x30}
      - {series: 'ascend_dra_roce_fcs_errors_total{node="a", chip="0"}', values: 0 50x30}
      - {series: 'ascend_dra_roce_fcs_errors_total{node="a", chip="1"}', values: 0+1x30}
      - {series: 'ascend_dra_hbm_double_bit_errors_total{node="a", chip="0"}', values: 3x30}
      - {series: 'ascend_dra_hbm_double_bit_errors_total{node="a", chip="1"}', values: 3x10 4x20}
      - {series: 'ascend_dra_hbm_single_bit_errors_total{node="a", chip="0"}', values: 5000+1x30}
      - {series: 'ascend_dra_hbm_single_bit_errors_total{node="a", chip="1"}', values: 0+100x30}
    alert_rule_test:
      - alertname: NpuChipIsolated
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: warning}
            exp_annotations: {summary: Chip 1 of a stays withheld until its fault history is cleared; kubectl npu top says why.}
      - alertname: NpuLinkBroken
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: warning}
            exp_annotations: {summary: Chip 1 of a serves only pods with one chip; kubectl npu top names the broken link.}
      - alertname: NpuLinkDegraded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: info}
            exp_annotations: {summary: Some UB ports of chip 1 of a are down; check their cables.}
      - alertname: NpuHccsErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: warning}
            exp_annotations: {summary: The HCCS link of chip 1 of a keeps corrupting packets; have the board looked at.}
      - alertname: NpuRoceErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: warning}
            exp_annotations: {summary: The network port of chip 1 of a keeps receiving corrupt frames; check its cable and optical module.}
      - alertname: NpuHbmUncorrectableError
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: warning}
            exp_annotations: {summary: The HBM of chip 1 of a had a double-bit error; restart its workloads.}
      - alertname: NpuHbmCorrectedErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {node: a, chip: "1", severity: info}
            exp_annotations: {summary: The HBM of chip 1 of a corrects over 1000 errors an hour; plan to have it looked at.}
  - name: nodes
    input_series:
      - {series: 'ascend_dra_node_serving{node="a"}', values: 0x3 1x20}
      - {series: 'ascend_dra_node_serving{node="b"}', values: 0x20}
      - {series: 'up{job="ascend-dra", instance="b"}', values: 0x20}
      - {series: 'up{job="other", instance="c"}', values: 0x20}
      - {series: 'ascend_dra_prepare_failures_total{instance="a", operation="prepare", reason="refused"}', values: 0+1x20}
      - {series: 'ascend_dra_prepare_failures_total{instance="b", operation="prepare", reason="error"}', values: 0+1x20}
    alert_rule_test:
      - alertname: NpuNodeNotServing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {node: b, severity: warning}
            exp_annotations: {summary: b has NPUs but offers none; kubectl npu doctor says why.}
      - alertname: NpuDriverNotScraped
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: b, severity: warning}
            exp_annotations: {summary: The driver on b cannot be scraped; check its pod and any NetworkPolicy.}
      - alertname: NpuPrepareFails
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: b, operation: prepare, severity: warning}
            exp_annotations: {summary: b cannot prepare claims; the pods' Events say why.}
  - name: the controller
    input_series:
      - {series: 'ascend_dra_controller_leader{instance="a"}', values: 1x10 stale}
      - {series: 'ascend_dra_controller_leader{instance="b"}', values: 0x30}
      - {series: ascend_dra_publish_failures_total, values: 0 1x14 2+1x15}
      - {series: ascend_dra_collisions_total, values: 0 2x14 2+1x15}
    alert_rule_test:
      - {alertname: NpuControllerMissing, eval_time: 10m}
      - {alertname: NpuPublishingFails, eval_time: 14m}
      - {alertname: NpuCollisions, eval_time: 14m}
      - alertname: NpuControllerMissing
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No controller leads, so offers do not change; check its pods."}
      - alertname: NpuPublishingFails
        eval_time: 28m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: The controller cannot write ResourceSlices; its log has the API server's answer.}
      - alertname: NpuCollisions
        eval_time: 28m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The scheduler keeps giving out devices twice; kubectl npu doctor names the release that mends it.}
  - name: tenants
    input_series:
      - {series: 'ascend_dra_waiting_pods{namespace="ml", type="card"}', values: 2x40}
      - {series: 'ascend_dra_waiting_pods{namespace="web", type="share"}', values: 1x20 stale}
      - {series: 'ascend_dra_waiting_pods{namespace="batch", type="spare"}', values: 9x40}
    alert_rule_test:
      - alertname: NpuPodsWaiting
        eval_time: 31m
        exp_alerts:
          - exp_labels: {namespace: ml, severity: info}
            exp_annotations: {summary: Pods in ml wait for NPUs; kubectl npu why POD says for what.}
  - name: one refusal, in a series that is new and is scraped only once
    input_series:
      - {series: 'ascend_dra_claim_last_refusal_timestamp_seconds{namespace="ml", pod="a"}', values: _x20 1190 stale}
      - {series: 'ascend_dra_claim_last_refusal_timestamp_seconds{namespace="ml", pod="b"}', values: _ 50x40}
    alert_rule_test:
      - {alertname: NpuShareOutOfMemory, eval_time: 19m}
      - alertname: NpuShareOutOfMemory
        eval_time: 20m
        exp_alerts: &refused
          - exp_labels: {namespace: ml, pod: a, severity: info}
            exp_annotations: {summary: ml/a was refused NPU memory or a process; its Events give the quota and the request.}
      - {alertname: NpuShareOutOfMemory, eval_time: 34m, exp_alerts: *refused}
      - {alertname: NpuShareOutOfMemory, eval_time: 36m}
