global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Compose gives a service one DNS record for each of its containers.
  - job_name: crawlfleet
    dns_sd_configs:
      - names: [scheduler, fetcher, parser, browser]
        type: A
        port: 9464
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
