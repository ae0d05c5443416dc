# `npm run manifests` writes this file from infra/helm.
apiVersion: v1
kind: Service
metadata:
  name: crawlfleet
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: serve
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: serve
  ports: [{ name: http, port: 7700, targetPort: http }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawlfleet-serve
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: serve
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: serve
  template:
    metadata:
      labels:
        app.kubernetes.io/component: serve
        app.kubernetes.io/name: crawlfleet
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Service links would set variables that start with CRAWLFLEET_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      volumes:
        # The root is read-only. Chromium's profile, and seeds from standard input, go here.
        - { name: tmp, emptyDir: {} }
      containers:
        - name: crawlfleet
          image: "crawlfleet:latest"
          args: ["serve","--host","0.0.0.0"]
          ports: [{ name: http, containerPort: 7700 }]
          envFrom:
            - secretRef: { name: "crawlfleet" }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            httpGet: { path: /healthz, port: http }
            failureThreshold: 150
            periodSeconds: 2
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            failureThreshold: 6
            timeoutSeconds: 5
