{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "kitter.metadata" (list . "metrics") | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "kitter.selector" (list . "") | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      authorization:
        credentials: {name: {{ include "kitter.name" (list . "metrics") }}, key: token}
      tlsConfig:
        serverName: metrics.kitter
        ca:
          secret: {name: {{ .Values.authority.existingSecret | default (include "kitter.name" (list . "authority")) }}, key: tls.crt}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_kitter_cell], targetLabel: cell}
        - {sourceLabels: [__meta_kubernetes_pod_container_name], targetLabel: service}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "kitter.metadata" (list . "alerts") | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
