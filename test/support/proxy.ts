// An HTTP proxy for the sites on 127.0.0.1, which a test can break in several ways.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { onTestFinished } from 'vitest';
import { ADDRESS } from './site.ts';

export type Fault = 'refuses' | 'hangs up' | 'is silent' | 'wants a password' | 'speaks no HTTP';

export async function serveProxy() {
  let fault: Fault | null = null;
  const hosts = new Set<string>();
  const sockets = new Set<net.Socket>();
  const proxy = http.createServer((request, response) => {
    if (fault === 'wants a password') return void response.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
    const { hostname, port, pathname, search } = new URL(request.url!);
    hosts.add(hostname);
    const { method, headers } = request;
    const onward = http.request(
      { host: ADDRESS, port, path: pathname + search, method, headers, agent: false },
      (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  proxy.on('connect', (request, socket) => {
    if (fault === 'wants a password') return void socket.end('HTTP/1.1 407 No\r\n\r\n');
    const { hostname, port } = new URL(`http://${request.url}`);
    hosts.add(hostname);
    const onward = net.connect(Number(port), ADDRESS, () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
  });
  const server = net.createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    if (fault === 'hangs up') socket.destroy();
    else if (fault === 'speaks no HTTP') socket.end('SSH-2.0-Other\r\n');
    else if (fault !== 'is silent') proxy.emit('connection', socket);
  });
  await once(server.listen(0, ADDRESS), 'listening');
  const { port } = server.address() as net.AddressInfo;
  async function set(next: Fault | null) {
    fault = next;
    for (const socket of sockets) socket.destroy();
    if (next === 'refuses') server.close();
    else if (!server.listening) await once(server.listen(port, ADDRESS), 'listening');
  }
  onTestFinished(() => set('refuses'));
  return { url: `http://me:s3cret@${ADDRESS}:${port}/`, name: `http://***@${ADDRESS}:${port}/`, hosts, set };
}
