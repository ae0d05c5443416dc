{{- if .Values.prometheusRule.enabled -}}
# Needs the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "crawlfleet.name" . }}
  labels: {{- merge (include "crawlfleet.labels" (list . "monitoring") | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yml" | trim | nindent 2 }}
{{- end }}
