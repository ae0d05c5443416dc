{{- $browser := (include "crawlfleet.roles" . | fromYaml).browser }}
{{- if and $browser .Values.seccompInstaller.enabled }}
{{- $name := printf "%s-seccomp" (include "crawlfleet.name" .) }}
{{- $labels := include "crawlfleet.labels" (list . "seccomp") }}
{{- $profile := .Files.Get "files/chromium-seccomp.json" | mustFromJson | toJson }}
{{- $image := include "crawlfleet.image" .Values.common.image -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  {{- with .Values.seccompInstaller.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- $labels | nindent 4 }}
data:
  chromium-seccomp.json: |
    {{ $profile }}
---
# Copies the browsers' seccomp profile to each node, which is where the kubelet looks for it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ $name }}
  {{- with .Values.seccompInstaller.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations: { checksum/profile: {{ sha256sum $profile | quote }} }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      securityContext: { seccompProfile: { type: RuntimeDefault } }
      {{- with include "crawlfleet.fields" (list $browser (list "imagePullSecrets" "nodeSelector" "tolerations")) }}{{ nindent 6 . }}{{ end }}
      {{- with $browser.affinity.nodeAffinity }}
      affinity:
        nodeAffinity: {{- toYaml . | nindent 10 }}
      {{- end }}
      volumes:
        - { name: profile, configMap: { name: {{ $name }} } }
        - name: node
          hostPath: { path: {{ printf "%s/seccomp/crawlfleet" .Values.seccompInstaller.kubeletRoot | quote }}, type: DirectoryOrCreate }
      initContainers:
        - name: copy
          {{- $image | nindent 10 }}
          # By a rename, so that no pod starts with half a profile.
          command: [sh, -c, 'cp /profile/chromium-seccomp.json "/node/.$HOSTNAME" && mv "/node/.$HOSTNAME" /node/chromium-seccomp.json']
          volumeMounts: [{ name: profile, mountPath: /profile }, { name: node, mountPath: /node }]
          resources: { requests: { cpu: 1m, memory: 8Mi }, limits: { memory: 32Mi } }
          securityContext: { runAsUser: 0, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
      containers:
        - name: wait
          {{- $image | nindent 10 }}
          command: [sleep, infinity]
          resources: { requests: { cpu: 1m, memory: 8Mi }, limits: { memory: 32Mi } }
          securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
{{- end }}
