apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    metadata:
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
      containers:
        - name: crawlfleet
          ports: [{ name: http, containerPort: 9464 }]
          env:
            - { name: CRAWLFLEET_METRICS_HOST, value: 0.0.0.0 }
            - { name: CRAWLFLEET_METRICS_PORT, value: '9464' }
