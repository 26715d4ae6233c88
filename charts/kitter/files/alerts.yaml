# Targets need the labels `cell` and `service`.
groups:
  - name: kitter
    rules:
      - alert: KitterServiceDown
        expr: up{cell!=""} == 0 or kitter_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.service }} of {{ $labels.cell }} is down or not ready"}
      - alert: KitterEventNotHandled
        expr: increase(kitter_alarms_total[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.cell }} logged an event that a service cannot handle; kitter replay lists it"}
      - alert: KitterRobotHeld
        expr: kitter_robot_held == 1
        for: 15m
        labels: {severity: info}
        annotations: {summary: "The robot of {{ $labels.cell }} waits for a person to resume it"}
      - alert: KitterDeliveriesFail
        expr: sum by (cell) (increase(kitter_moves_total{outcome=~"failed|unknown"}[30m])) >= 5
        labels: {severity: warning}
        annotations: {summary: "Deliveries of {{ $labels.cell }} keep failing"}
      - alert: KitterCallsFail
        expr: sum by (cell, service) (increase(kitter_calls_total{status=~"UNKNOWN|UNAUTHENTICATED"}[15m])) >= 5
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.service }} of {{ $labels.cell }} fails calls, or refuses a caller"}
      - alert: KitterLogFilling
        expr: kitter_log_fill_ratio > 0.8
        labels: {severity: critical}
        annotations: {summary: "The log of {{ $labels.cell }} cannot be trimmed; check the graph service"}
      - alert: KitterPicturesFilling
        expr: kitter_cited_frames_fill_ratio > 0.8
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.cell }} will soon drop its oldest cited frames; back up, or raise the limit"}
      - alert: KitterDiskFilling
        expr: kitter_disk_free_bytes < 2e9
        labels: {severity: critical}
        annotations: {summary: "The volume of {{ $labels.cell }} has under 2 GB free"}
      - alert: KitterCertificateExpires
        expr: kitter_certificate_expiry_timestamp_seconds - time() < 30 * 86400
        labels: {severity: warning}
        annotations: {summary: "The certificate {{ $labels.name }} expires within 30 days; restart its pod"}
