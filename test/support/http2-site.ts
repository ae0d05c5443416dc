import { once } from 'node:events';
import http2 from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { makeCertificate } from './certificates.mjs';
import { scratchFolder } from './scratch.ts';
import { ADDRESS, newHost } from './site.ts';

export type Http2Route = (response: http2.Http2ServerResponse, request: http2.Http2ServerRequest) => unknown;

/** Offers HTTP/2, and HTTP/1.1 too unless `allowHTTP1` is false. Its certificate is for `host` and `otherHost`. */
export async function serveHttp2(answer: Http2Route, options: http2.SecureServerOptions = {}) {
  const [host, otherHost] = [newHost(), newHost()];
  const tls = makeCertificate(scratchFolder(), 'site', { hosts: [host, otherHost] });
  /** Each is a version and a path, such as `2.0 /a`. */
  const requests: string[] = [];
  const sockets: Socket[] = [];
  const server = http2.createSecureServer({ ...tls, allowHTTP1: true, ...options }, (request, response) => {
    requests.push(`${request.httpVersion} ${request.url}`);
    answer(response, request);
  });
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, ADDRESS), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = server.address() as AddressInfo;
  return { host, otherHost, port, origin: `https://${host}:${port}`, ca: tls.cert, tls, server, requests, sockets };
}
