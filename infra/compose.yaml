# CRAWLFLEET_TOKEN=SECRET docker compose -f infra/compose.yaml up --build --scale fetcher=4
# For crawls with --render, put `--profile render` before `up`.
name: crawlfleet

x-servers: &servers
  CRAWLFLEET_DATABASE_URL: postgres://crawlfleet:${POSTGRES_PASSWORD:-crawlfleet}@postgres/crawlfleet
  CRAWLFLEET_REDIS_URL: redis://redis

x-worker: &worker
  build: { context: .., dockerfile: infra/Dockerfile }
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 30s
  ulimits: { nofile: 65536 }
  environment:
    <<: *servers
    CRAWLFLEET_METRICS_HOST: 0.0.0.0
    CRAWLFLEET_METRICS_PORT: '9464'
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  scheduler: { <<: *worker, command: [scheduler] }
  fetcher: { <<: *worker, command: [fetcher] }
  parser: { <<: *worker, command: [parser] }

  browser:
    <<: *worker
    profiles: [render]
    build: { context: .., dockerfile: infra/Dockerfile, target: browser }
    command: [fetcher, --browser, chromium]
    cap_drop: [ALL]
    # Docker's own seccomp profile forbids the namespaces of Chromium's sandbox.
    security_opt: ['no-new-privileges:true', 'seccomp=./helm/files/chromium-seccomp.json']
    mem_limit: 6g

  serve:
    <<: *worker
    command: [serve]
    environment:
      <<: *servers
      CRAWLFLEET_HOST: 0.0.0.0
      CRAWLFLEET_TOKEN: ${CRAWLFLEET_TOKEN:?choose a token for the dashboard}
    ports: ['127.0.0.1:7700:7700']

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: crawlfleet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-crawlfleet}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, crawlfleet], interval: 2s, retries: 30 }

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, '', --maxmemory-policy, noeviction]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: ['./prometheus:/etc/prometheus:ro', 'prometheus:/prometheus']
    ports: ['127.0.0.1:9090:9090']

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${CRAWLFLEET_TOKEN:?choose a token for the dashboard}
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/crawlfleet.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/crawlfleet.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/crawlfleet.json:ro
    ports: ['127.0.0.1:3000:3000']

volumes:
  postgres:
  prometheus:
