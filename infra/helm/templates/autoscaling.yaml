{{- if .Values.autoscaling.enabled }}
{{- $matchers := tpl .Values.autoscaling.matchers . }}
{{- $queries := dict
  "fetcher" (printf `sum(max by (state) (crawlfleet_hosts{%s}))` (list `state=~"leased|ready"` $matchers | compact | join ","))
  "parser" (printf "max(crawlfleet_backlog_pages{%s})" $matchers)
  "browser" (printf "max(crawlfleet_render_backlog_hosts{%s})" $matchers)
}}
{{- range $name, $role := include "crawlfleet.roles" . | fromYaml }}
{{- with $role.scaling }}
{{- if gt .minReplicas .maxReplicas }}
{{- fail (printf "roles.%s.scaling has minReplicas above maxReplicas." $name) }}
{{- end }}
---
# Needs KEDA. serverAddress is the Prometheus that scrapes the workers.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "crawlfleet.name" $ }}-{{ $name }}
  labels: {{- include "crawlfleet.labels" (list $ $name) | nindent 4 }}
spec:
  scaleTargetRef: { name: {{ include "crawlfleet.name" $ }}-{{ $name }} }
  minReplicaCount: {{ .minReplicas }}
  maxReplicaCount: {{ .maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ $.Values.autoscaling.prometheusUrl | quote }}
        query: {{ get $queries $name | toYaml | indent 8 | trim }}
        threshold: {{ int .threshold | quote }}
        # Otherwise KEDA reads an empty answer as 0, and scales down a fleet that is not scraped.
        ignoreNullValues: "false"
      {{- with $.Values.autoscaling.authentication }}
        authModes: {{ quote .modes }}
      authenticationRef: { name: {{ quote .name }} }
      {{- end }}
{{- end }}
{{- end }}
{{- end }}
