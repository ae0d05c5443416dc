import { once } from 'node:events';
import http from 'node:http';
import { listenFailure } from './listen-failure.ts';
import type { Metrics } from './metrics.ts';
import type { Services } from './services.ts';

/** `/healthz` says only that the process runs: restarting a worker would not mend a server that it waits for. */
export async function serveMetrics(
  metrics: Metrics,
  services: Services,
  host: string,
  port: number,
): Promise<http.Server> {
  const server = http.createServer((request, response) => {
    const [path] = (request.url ?? '').split('?');
    if (path === '/healthz') response.setHeader('content-type', 'application/json').end('{"status":"ok"}');
    else if (path !== '/metrics') response.writeHead(404).end();
    else {
      metrics.render(services).then(
        (text) => response.setHeader('content-type', metrics.contentType).end(text),
        () => response.writeHead(500).end(),
      );
    }
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw listenFailure(error, host, port, '--metrics-port');
  });
  return server;
}
