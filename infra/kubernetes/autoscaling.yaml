# Needs KEDA. Set serverAddress to the Prometheus that scrapes the workers.
# By default KEDA reads an empty answer as 0, and scales down a fleet that is not scraped: hence ignoreNullValues.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: crawlfleet-parser }
spec:
  scaleTargetRef: { name: crawlfleet-parser }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(crawlfleet_backlog_pages)
        ignoreNullValues: 'false'
        threshold: '1000'
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: crawlfleet-fetcher }
spec:
  scaleTargetRef: { name: crawlfleet-fetcher }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: sum(max by (state) (crawlfleet_hosts{state=~"leased|ready"}))
        ignoreNullValues: 'false'
        threshold: '500'
---
# It counts hosts, since one fetcher at a time renders a host's pages.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: crawlfleet-browser }
spec:
  scaleTargetRef: { name: crawlfleet-browser }
  minReplicaCount: 0
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(crawlfleet_render_backlog_hosts)
        ignoreNullValues: 'false'
        threshold: '10'
