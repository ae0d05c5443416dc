apiVersion: apps/v1
kind: Deployment
metadata: { name: crawlfleet-serve }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: serve } }
  template:
    metadata: { labels: { app.kubernetes.io/component: serve } }
    spec:
      containers:
        - name: crawlfleet
          image: crawlfleet
          args: [serve, --host, 0.0.0.0]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          ports: [{ name: http, containerPort: 7700 }]
---
apiVersion: v1
kind: Service
metadata: { name: crawlfleet }
spec:
  selector: { app.kubernetes.io/component: serve }
  ports: [{ name: http, port: 7700, targetPort: http }]
