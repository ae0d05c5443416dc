# `npm run manifests` writes this file from infra/helm.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crawlfleet-browser
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: browser
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: browser
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crawlfleet-fetcher
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: fetcher
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: fetcher
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crawlfleet-parser
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: parser
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: parser
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crawlfleet-scheduler
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: scheduler
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: scheduler
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crawlfleet-serve
  labels:
    app.kubernetes.io/name: crawlfleet
    app.kubernetes.io/component: serve
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: crawlfleet
      app.kubernetes.io/component: serve
