apiVersion: apps/v1
kind: Deployment
metadata: { name: crawlfleet-scheduler }
spec:
  replicas: 2
  selector: { matchLabels: { app.kubernetes.io/component: scheduler } }
  template:
    metadata: { labels: { app.kubernetes.io/component: scheduler } }
    spec:
      containers:
        - name: crawlfleet
          image: crawlfleet
          args: [scheduler]
          resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: crawlfleet-fetcher }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: fetcher } }
  template:
    metadata: { labels: { app.kubernetes.io/component: fetcher } }
    spec:
      containers:
        - name: crawlfleet
          image: crawlfleet
          args: [fetcher]
          resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 2Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: crawlfleet-parser }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: parser } }
  template:
    metadata: { labels: { app.kubernetes.io/component: parser } }
    spec:
      containers:
        - name: crawlfleet
          image: crawlfleet
          args: [parser, --threads, '1']
          resources: { requests: { cpu: 1, memory: 512Mi }, limits: { memory: 3Gi } }
---
# Fetchers with a browser, for crawls with --render. autoscaling.yaml keeps them at none until a page waits for one.
apiVersion: apps/v1
kind: Deployment
metadata: { name: crawlfleet-browser }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: browser } }
  template:
    metadata: { labels: { app.kubernetes.io/component: browser } }
    spec:
      containers:
        - name: crawlfleet
          image: crawlfleet-browser
          # The RuntimeDefault seccomp profile forbids Chromium's sandbox: see docs/deploying.md.
          args: [fetcher, --browser, chromium-without-sandbox]
          resources: { requests: { cpu: 2, memory: 2Gi }, limits: { memory: 6Gi } }
