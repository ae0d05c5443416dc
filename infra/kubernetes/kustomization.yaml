# Needs a Secret named crawlfleet, and Postgres and Redis of your own: see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [workers.yaml, serve.yaml, disruption.yaml, seccomp.yaml, monitoring.yaml, autoscaling.yaml]
images:
  - { name: crawlfleet, newName: crawlfleet, newTag: latest }
  - { name: crawlfleet-browser, newName: crawlfleet-browser, newTag: latest }
