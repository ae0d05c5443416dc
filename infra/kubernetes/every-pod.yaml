apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Service links would set variables that start with CRAWLFLEET_.
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      # The root is read-only, and seeds from standard input go through a temporary file.
      volumes: [{ name: tmp, emptyDir: {} }]
      containers:
        - name: crawlfleet
          envFrom: [{ secretRef: { name: crawlfleet } }]
          volumeMounts: [{ name: tmp, mountPath: /tmp }]
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 150 }
          readinessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
