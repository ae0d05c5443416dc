apiVersion: v2
name: crawlfleet
description: A distributed web crawler. Bring your own Postgres and Redis.
version: 0.1.0
kubeVersion: '>=1.27.0-0'
