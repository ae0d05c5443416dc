{{- if .Values.podMonitor.enabled -}}
# Needs the Prometheus Operator, whose Prometheus ignores the pods' prometheus.io annotations.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "crawlfleet.name" . }}
  labels: {{- merge (include "crawlfleet.labels" (list . "monitoring") | fromYaml) .Values.podMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: {{ include "crawlfleet.name" . }} }
    # Not serve, whose /metrics wants the token.
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [scheduler, fetcher, parser, browser] }
  podMetricsEndpoints:
    - { port: http, interval: {{ .Values.podMonitor.interval }} }
{{- end }}
