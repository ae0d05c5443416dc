{{/* Short enough for a role's name to follow it in 63 characters. */}}
{{- define "crawlfleet.name" -}}
{{- $name := contains "crawlfleet" .Release.Name | ternary .Release.Name (printf "%s-crawlfleet" .Release.Name) -}}
{{- $name | replace "." "-" | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{/* Takes the root and a component. A Deployment's selector cannot be changed, so add nothing here. */}}
{{- define "crawlfleet.labels" -}}
app.kubernetes.io/name: {{ include "crawlfleet.name" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The enabled roles by name, each with the common values merged in. */}}
{{- define "crawlfleet.roles" -}}
{{- $roles := dict -}}
{{- range $name, $own := .Values.roles -}}
  {{- $role := mergeOverwrite (deepCopy $.Values.common) (deepCopy $own) -}}
  {{- range $key, $value := $.Values.common -}}
    {{- if kindIs "slice" $value -}}
      {{- $_ := set $role $key (concat $value (get $own $key | default list)) -}}
    {{- end -}}
  {{- end -}}
  {{- if $role.enabled -}}
    {{- $_ := set $roles $name $role -}}
  {{- end -}}
{{- end -}}
{{- toYaml $roles -}}
{{- end }}

{{/* Takes a map and a list of keys, and writes those that have a value. */}}
{{- define "crawlfleet.fields" -}}
{{- $fields := dict -}}
{{- range $key := last . -}}
  {{- with get (first $) $key }}{{ $_ := set $fields $key . }}{{ end -}}
{{- end -}}
{{- with $fields }}{{ toYaml . }}{{ end -}}
{{- end }}

{{- define "crawlfleet.image" -}}
image: {{ printf "%s:%s" .repository .tag | quote }}
{{- with .pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
{{- end }}

{{/* Takes the root, a role's name and its values. */}}
{{- define "crawlfleet.deployment" -}}
{{- $root := index . 0 -}}
{{- $name := index . 1 -}}
{{- $role := index . 2 -}}
{{- $labels := include "crawlfleet.labels" (list $root $name) -}}
{{- $isWorker := ne $name "serve" -}}
{{- $commands := dict "browser" (list "fetcher" "--browser" "chromium") "serve" (list "serve" "--host" "0.0.0.0") -}}
{{- $annotations := $isWorker | ternary (dict "prometheus.io/scrape" "true" "prometheus.io/port" "9464") dict -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "crawlfleet.name" $root }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not (and $root.Values.autoscaling.enabled $role.scaling) }}
  replicas: {{ $role.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $labels) $role.podLabels | toYaml | nindent 8 }}
      {{- with mergeOverwrite $annotations $role.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      terminationGracePeriodSeconds: {{ $role.terminationGracePeriodSeconds }}
      automountServiceAccountToken: false
      # Service links would set variables that start with CRAWLFLEET_.
      enableServiceLinks: false
      securityContext: {{- toYaml $role.podSecurityContext | nindent 8 }}
      {{- $keys := list "imagePullSecrets" "serviceAccountName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- with include "crawlfleet.fields" (list $role $keys) }}{{ nindent 6 . }}{{ end }}
      volumes:
        # The root is read-only. Chromium's profile, and seeds from standard input, go here.
        - { name: tmp, emptyDir: {} }
        {{- with $role.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
      containers:
        - name: crawlfleet
          {{- include "crawlfleet.image" $role.image | nindent 10 }}
          args: {{ concat (get $commands $name | default (list $name)) $role.args | toJson }}
          ports: [{ name: http, containerPort: {{ $isWorker | ternary 9464 7700 }} }]
          {{- if or $root.Values.existingSecret $role.envFrom }}
          envFrom:
            {{- with $root.Values.existingSecret }}
            - secretRef: { name: {{ quote . }} }
            {{- end }}
            {{- with $role.envFrom }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- else if not $role.env }}
          {{- fail "The workers need Postgres and Redis: set existingSecret, common.env or common.envFrom." }}
          {{- end }}
          {{- if or $isWorker $role.env }}
          env:
            {{- if $isWorker }}
            - { name: CRAWLFLEET_METRICS_HOST, value: 0.0.0.0 }
            - { name: CRAWLFLEET_METRICS_PORT, value: '9464' }
            {{- end }}
            {{- with $role.env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- end }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- with $role.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- include "crawlfleet.fields" (list $role (list "resources" "securityContext")) | nindent 10 }}
          {{- range $probe := list "startupProbe" "readinessProbe" "livenessProbe" }}
          {{ $probe }}:
            httpGet: { path: /healthz, port: http }
            {{- with get $role $probe }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- end }}
{{- end }}
