# `npm run manifests` writes this file from infra/helm.
# Needs KEDA. serverAddress is the Prometheus that scrapes the workers.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: crawlfleet-browser
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: browser
spec:
  scaleTargetRef: { name: crawlfleet-browser }
  minReplicaCount: 0
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: "http://prometheus-operated.monitoring:9090"
        query: max(crawlfleet_render_backlog_hosts{})
        threshold: "10"
        # Otherwise KEDA reads an empty answer as 0, and scales down a fleet that is not scraped.
        ignoreNullValues: "false"
---
# Needs KEDA. serverAddress is the Prometheus that scrapes the workers.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: crawlfleet-fetcher
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: fetcher
spec:
  scaleTargetRef: { name: crawlfleet-fetcher }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: "http://prometheus-operated.monitoring:9090"
        query: sum(max by (state) (crawlfleet_hosts{state=~"leased|ready"}))
        threshold: "500"
        # Otherwise KEDA reads an empty answer as 0, and scales down a fleet that is not scraped.
        ignoreNullValues: "false"
---
# Needs KEDA. serverAddress is the Prometheus that scrapes the workers.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: crawlfleet-parser
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: parser
spec:
  scaleTargetRef: { name: crawlfleet-parser }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: "http://prometheus-operated.monitoring:9090"
        query: max(crawlfleet_backlog_pages{})
        threshold: "1000"
        # Otherwise KEDA reads an empty answer as 0, and scales down a fleet that is not scraped.
        ignoreNullValues: "false"
