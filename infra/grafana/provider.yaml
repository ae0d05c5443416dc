apiVersion: 1
providers:
  - { name: crawlfleet, type: file, options: { path: /etc/grafana/dashboards } }
