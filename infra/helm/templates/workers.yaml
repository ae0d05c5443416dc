{{- range $name, $role := omit (include "crawlfleet.roles" . | fromYaml) "serve" }}
---
{{ include "crawlfleet.deployment" (list $ $name $role) }}
{{- end }}
