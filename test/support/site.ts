// Scripted sites on 127.0.0.1. Each has a name under `.localhost`, which crawlfleet resolves without DNS.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export type Route = (response: http.ServerResponse, request: http.IncomingMessage, visit: number) => unknown;

let sites = 0;
/** A host that is also a registrable domain of its own. */
export const newHost = () => `site${++sites}.localhost`;
export const ADDRESS = '127.0.0.1';

export const markup = (title: string, ...links: string[]) =>
  `<title>${title}</title>${links.map((link) => `<a href="${link}">link</a>`).join('')}`;

export const reply =
  (status: number, headers = {}, body: string | Uint8Array = ''): Route =>
  (response) =>
    response.writeHead(status, headers).end(body);
export const text = (body: string | Uint8Array, type = 'text/html; charset=utf-8', headers = {}) =>
  reply(200, { 'content-type': type, ...headers }, body);
export const page = (title: string, ...links: string[]) => text(markup(title, ...links));
export const redirect = (location: string, headers = {}) => reply(302, { location, ...headers });
/** Answers in these ways one after another, and in the last from then on. */
export const inTurn =
  (...routes: Route[]): Route =>
  (response, request, visit) =>
    routes[Math.min(visit, routes.length) - 1](response, request, visit);

/** The route `*` takes what no other does. Routes may be changed while it runs. */
export async function serveSite(
  routes: Record<string, Route>,
  { host = newHost(), tls = undefined as https.ServerOptions | undefined } = {},
) {
  const requests: { path: string; headers: http.IncomingHttpHeaders; at: number }[] = [];
  const visits = new Map<string, number>();
  const handle = (request: http.IncomingMessage, response: http.ServerResponse) => {
    const path = request.url!;
    requests.push({ path, headers: request.headers, at: performance.now() });
    visits.set(path, (visits.get(path) ?? 0) + 1);
    (routes[path] ?? (path === '/robots.txt' ? undefined : routes['*']) ?? reply(404))(
      response,
      request,
      visits.get(path)!,
    );
  };
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  await once(server.listen(0, ADDRESS), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const origin = `${tls ? 'https' : 'http'}://${host}:${port}`;
  return {
    host,
    port,
    origin,
    routes,
    requests,
    server,
    close,
    seed: `${origin}/`,
    reopen: () => once(server.listen(port, ADDRESS), 'listening'),
    /** What was asked for, in order, apart from robots.txt. */
    paths: () => requests.map(({ path }) => path).filter((path) => path !== '/robots.txt'),
  };
}
