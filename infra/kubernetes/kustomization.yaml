# Needs a Secret named crawlfleet, and Postgres and Redis of your own: see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [workers.yaml, serve.yaml, monitoring.yaml, autoscaling.yaml]
labels:
  - pairs: { app.kubernetes.io/name: crawlfleet }
    includeSelectors: true
images:
  - { name: crawlfleet, newName: crawlfleet, newTag: latest }
  - { name: crawlfleet-browser, newName: crawlfleet-browser, newTag: latest }
patches:
  - path: every-pod.yaml
    target: { kind: Deployment }
  - path: every-worker.yaml
    target: { kind: Deployment, name: 'crawlfleet-(scheduler|fetcher|parser|browser)' }
