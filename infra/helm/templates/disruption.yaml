{{- range $name, $role := include "crawlfleet.roles" . | fromYaml }}
{{- if $role.disruptionBudget.enabled }}
{{- $labels := include "crawlfleet.labels" (list $ $name) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "crawlfleet.name" $ }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: {{ $role.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- end }}
{{- end }}
