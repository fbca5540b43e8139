# Prometheus's alert rules for `launcher watch --listen`. Name this file under `rule_files`.
groups:
  - name: cotenant
    rules:
      - alert: CotenantReplicaMissing
        expr: cotenant_drift{kind="missing"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.process }} is not on its GPU."

      - alert: CotenantDrift
        expr: cotenant_drift{kind!="missing"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} differs from its plan: {{ $labels.kind }}{{ with $labels.process }} ({{ . }}){{ end }}."

      # It needs --sample. A sample in which a neighbour has no blame counts as 0. Batch work is
      # meant to wait, so leave it out by its name: process!="gpu1-indexing".
      - alert: CotenantNoisyNeighbour
        expr: >
          sum without (through) (sum_over_time(cotenant_process_blame_ratio[5m]))
          / ignoring (neighbour) group_left count_over_time(cotenant_process_waiting_ratio[5m])
          > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.process }} loses {{ $value | humanizePercentage }} of its time to {{ $labels.neighbour }}."

      - alert: CotenantMemoryNearlyFull
        expr: cotenant_device_memory_used_bytes / cotenant_device_memory_capacity_bytes > 0.98
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The memory of {{ $labels.device }} is {{ $value | humanizePercentage }} full."

      - alert: CotenantThrottled
        expr: avg_over_time(cotenant_device_throttled[15m]) > 0.9
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Power or heat has lowered the clocks of {{ $labels.device }}."

      - alert: CotenantWatchStuck
        expr: time() - cotenant_snapshot_timestamp_seconds > 180
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The watcher still answers, but has stopped looking at its GPUs."
