# From the repository's root: docker build -f infra/Dockerfile -t crawlfleet .
# With Chromium, for --render: docker build -f infra/Dockerfile --target browser -t crawlfleet-browser .
FROM node:24-slim AS build
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim AS app
WORKDIR /app
COPY --from=build /build/package.json package.json
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
ENV CRAWLFLEET_DATA_DIR=/home/node/crawlfleet-data
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/crawlfleet.js"]
CMD ["--help"]

FROM app AS browser
USER root
RUN apt-get update && apt-get install -y --no-install-recommends chromium fonts-liberation tini && rm -rf /var/lib/apt/lists/*
USER 1000:1000
# Chromium writes to its home, and /tmp stays writable under a read-only root.
ENV HOME=/tmp
# tini reaps the processes of a browser that was killed.
ENTRYPOINT ["tini", "-s", "--", "node", "/app/dist/crawlfleet.js"]

# The last stage is the default.
FROM app
