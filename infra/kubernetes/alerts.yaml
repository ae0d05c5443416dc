# `npm run manifests` writes this file from infra/helm.
# Needs the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: crawlfleet
  labels:
    app.kubernetes.io/component: monitoring
    app.kubernetes.io/name: crawlfleet
spec:
  # Every worker reports the whole fleet's gauges, hence max(). Counters are each worker's own, hence sum().
  groups:
    - name: crawlfleet
      rules:
        - alert: CrawlfleetSilent
          expr: absent(crawlfleet_dependency_up)
          for: 5m
          labels: { severity: critical }
          annotations: { summary: No worker is being scraped. }
        - alert: CrawlfleetServerAway
          expr: min by (dependency) (crawlfleet_dependency_up) == 0
          for: 2m
          labels: { severity: critical }
          annotations: { summary: 'A worker cannot reach its {{ $labels.dependency }}.' }
        - alert: CrawlfleetRoleMissing
          expr: max by (role) (crawlfleet_workers) == 0 and on () max(crawlfleet_crawls{state="running"}) > 0
          for: 2m
          labels: { severity: critical }
          annotations: { summary: 'A crawl is running, and there is no {{ $labels.role }}.' }
        - alert: CrawlfleetBrowserMissing
          expr: max(crawlfleet_render_backlog_pages) > 0 and max(crawlfleet_browsers) == 0
          for: 10m
          labels: { severity: critical }
          annotations: { summary: 'Pages are waiting to be rendered, and no fetcher has a browser.' }
        - alert: CrawlfleetStalled
          expr: sum(rate(crawlfleet_fetch_seconds_count[10m])) == 0 and max(crawlfleet_hosts{state="ready"}) > 0
          for: 10m
          labels: { severity: critical }
          annotations: { summary: 'Hosts are ready, and nothing is fetched. `crawlfleet status` names the cause.' }
        - alert: CrawlfleetParsersBehind
          expr: max(crawlfleet_backlog_pages) > 4000 * clamp_min(max(crawlfleet_workers{role="parser"}), 1)
          for: 10m
          labels: { severity: warning }
          annotations: { summary: The backlog is about to stop the fetchers. Add a parser. }
        - alert: CrawlfleetLeasesLost
          expr: sum(increase(crawlfleet_expired_leases_total[5m])) > 0
          for: 20m
          labels: { severity: warning }
          annotations: { summary: 'Fetchers keep dying, freezing or losing their network.' }
        - alert: CrawlfleetMostlyFailing
          expr: sum(rate(crawlfleet_outcomes_total{state="failed"}[10m])) > 0.5 * sum(rate(crawlfleet_outcomes_total[10m]))
          for: 15m
          labels: { severity: warning }
          annotations: { summary: Over half of all URLs fail. }
