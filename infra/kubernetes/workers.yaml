# `npm run manifests` writes this file from infra/helm.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawlfleet-browser
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: browser
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: browser
  template:
    metadata:
      labels:
        app.kubernetes.io/component: browser
        app.kubernetes.io/name: crawlfleet
      annotations:
        prometheus.io/port: "9464"
        prometheus.io/scrape: "true"
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Service links would set variables that start with CRAWLFLEET_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          localhostProfile: crawlfleet/chromium-seccomp.json
          type: Localhost
      volumes:
        # The root is read-only. Chromium's profile, and seeds from standard input, go here.
        - { name: tmp, emptyDir: {} }
      containers:
        - name: crawlfleet
          image: "crawlfleet-browser:latest"
          args: ["fetcher","--browser","chromium"]
          ports: [{ name: http, containerPort: 9464 }]
          envFrom:
            - secretRef: { name: "crawlfleet" }
          env:
            - { name: CRAWLFLEET_METRICS_HOST, value: 0.0.0.0 }
            - { name: CRAWLFLEET_METRICS_PORT, value: '9464' }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          resources:
            limits:
              cpu: 4
              memory: 6Gi
            requests:
              cpu: 2
              memory: 2Gi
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawlfleet-fetcher
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: fetcher
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: fetcher
  template:
    metadata:
      labels:
        app.kubernetes.io/component: fetcher
        app.kubernetes.io/name: crawlfleet
      annotations:
        prometheus.io/port: "9464"
        prometheus.io/scrape: "true"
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
          args: ["fetcher"]
          ports: [{ name: http, containerPort: 9464 }]
          envFrom:
            - secretRef: { name: "crawlfleet" }
          env:
            - { name: CRAWLFLEET_METRICS_HOST, value: 0.0.0.0 }
            - { name: CRAWLFLEET_METRICS_PORT, value: '9464' }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 1
              memory: 512Mi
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawlfleet-parser
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: parser
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: parser
  template:
    metadata:
      labels:
        app.kubernetes.io/component: parser
        app.kubernetes.io/name: crawlfleet
      annotations:
        prometheus.io/port: "9464"
        prometheus.io/scrape: "true"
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
          args: ["parser","--threads","1"]
          ports: [{ name: http, containerPort: 9464 }]
          envFrom:
            - secretRef: { name: "crawlfleet" }
          env:
            - { name: CRAWLFLEET_METRICS_HOST, value: 0.0.0.0 }
            - { name: CRAWLFLEET_METRICS_PORT, value: '9464' }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: 1
              memory: 512Mi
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawlfleet-scheduler
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: scheduler
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: scheduler
  template:
    metadata:
      labels:
        app.kubernetes.io/component: scheduler
        app.kubernetes.io/name: crawlfleet
      annotations:
        prometheus.io/port: "9464"
        prometheus.io/scrape: "true"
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
          args: ["scheduler"]
          ports: [{ name: http, containerPort: 9464 }]
          envFrom:
            - secretRef: { name: "crawlfleet" }
          env:
            - { name: CRAWLFLEET_METRICS_HOST, value: 0.0.0.0 }
            - { name: CRAWLFLEET_METRICS_PORT, value: '9464' }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 192Mi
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
