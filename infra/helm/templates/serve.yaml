{{- with (include "crawlfleet.roles" . | fromYaml).serve }}
{{- $name := include "crawlfleet.name" $ }}
{{- $labels := include "crawlfleet.labels" (list $ "serve") }}
{{- include "crawlfleet.deployment" (list $ "serve" .) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  {{- with $.Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $.Values.service.type }}
  selector: {{- $labels | nindent 4 }}
  ports: [{ name: http, port: {{ $.Values.service.port }}, targetPort: http }]
{{- with $.Values.ingress }}
{{- if .enabled }}
{{- $host := required "An Ingress needs ingress.host." .host | quote }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecret }}
  tls: [{ hosts: [{{ $host }}], secretName: {{ quote . }} }]
  {{- end }}
  rules:
    - host: {{ $host }}
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: {{ $name }}, port: { name: http } } } }
{{- end }}
{{- end }}
{{- end }}
