# From the repository's root: docker build -f infra/Dockerfile -t crawlfleet .
FROM node:24-slim AS build
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
WORKDIR /app
COPY --from=build /build/package.json package.json
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
ENV CRAWLFLEET_DATA_DIR=/home/node/crawlfleet-data
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/crawlfleet.js"]
CMD ["--help"]
