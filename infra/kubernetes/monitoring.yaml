# `npm run manifests` writes this file from infra/helm.
# Needs the Prometheus Operator, whose Prometheus ignores the pods' prometheus.io annotations.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: crawlfleet
  labels:
    app.kubernetes.io/component: monitoring
    app.kubernetes.io/name: crawlfleet
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: crawlfleet }
    # Not serve, whose /metrics wants the token.
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [scheduler, fetcher, parser, browser] }
  podMetricsEndpoints:
    - { port: http, interval: 15s }
