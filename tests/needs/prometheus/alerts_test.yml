rule_files: [../../../examples/alerts.yml]
tests:
  - name: a restart is not a missing replica, and a lasting absence is
    interval: 1m
    input_series:
      - {series: 'cotenant_drift{kind="missing",process="gpu1-a"}', values: 1 stale}
      - {series: 'cotenant_drift{kind="missing",process="gpu1-b"}', values: 1x10}
      - {series: 'cotenant_drift{kind="stranger",device="cuda:0",process="python3"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 1m, alertname: CotenantReplicaMissing}
      - eval_time: 3m
        alertname: CotenantReplicaMissing
        exp_alerts:
          - exp_labels: {severity: critical, kind: missing, process: gpu1-b}
            exp_annotations: {summary: gpu1-b is not on its GPU.}
      - eval_time: 6m
        alertname: CotenantDrift
        exp_alerts:
          - exp_labels: {severity: warning, kind: stranger, device: "cuda:0", process: python3}
            exp_annotations: {summary: "cuda:0 differs from its plan: stranger (python3)."}

  - name: a neighbour's kinds of blame add up, and one bad sample is no alert
    interval: 1m
    input_series:
      - {series: 'cotenant_process_waiting_ratio{process="a"}', values: 0.5x20}
      - {series: 'cotenant_process_blame_ratio{process="a",neighbour="b",through="turn"}', values: 0.2x20}
      - {series: 'cotenant_process_blame_ratio{process="a",neighbour="b",through="switching"}', values: 0.1x20}
      - {series: 'cotenant_process_blame_ratio{process="a",neighbour="c",through="turn"}', values: _x5 0.9 _x4 0.2}
    alert_rule_test:
      - eval_time: 10m
        alertname: CotenantNoisyNeighbour
        exp_alerts:
          - exp_labels: {severity: warning, process: a, neighbour: b}
            exp_annotations: {summary: a loses 30% of its time to b.}

  - name: the device
    interval: 1m
    input_series:
      - {series: 'cotenant_device_memory_capacity_bytes{device="cuda:0"}', values: 100x20}
      - {series: 'cotenant_device_memory_used_bytes{device="cuda:0"}', values: 99x20}
      - {series: 'cotenant_device_memory_capacity_bytes{device="cuda:1"}', values: 100x20}
      - {series: 'cotenant_device_memory_used_bytes{device="cuda:1"}', values: 90x20}
      - {series: 'cotenant_device_throttled{device="cuda:0"}', values: 1x3 0x17}
      - {series: 'cotenant_device_throttled{device="cuda:1"}', values: 1x20}
    alert_rule_test:
      - eval_time: 6m
        alertname: CotenantMemoryNearlyFull
        exp_alerts:
          - exp_labels: {severity: warning, device: "cuda:0"}
            exp_annotations: {summary: "The memory of cuda:0 is 99% full."}
      - eval_time: 16m
        alertname: CotenantThrottled
        exp_alerts:
          - exp_labels: {severity: info, device: "cuda:1"}
            exp_annotations: {summary: "Power or heat has lowered the clocks of cuda:1."}

  - name: the watcher
    interval: 1m
    input_series:
      - {series: 'cotenant_snapshot_timestamp_seconds{instance="well"}', values: 0+60x10}
      - {series: 'cotenant_snapshot_timestamp_seconds{instance="stuck"}', values: 0x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: CotenantWatchStuck
        exp_alerts:
          - exp_labels: {severity: warning, instance: stuck}
            exp_annotations: {summary: "The watcher still answers, but has stopped looking at its GPUs."}
