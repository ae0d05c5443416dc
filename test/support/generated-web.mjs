// A seeded web of many hosts on loopback, which watches how politely it is crawled. Tests and benchmarks share it.
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';

/** Whole numbers below a limit, the same for the same seed. */
export function dice(seed) {
  let state = seed;
  return (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) % limit;
  };
}

const hostOf = ({ headers }) => headers.host ?? headers[':authority'];

const TOPICS = ['Harbour', '图书馆', 'Bücher', '博物館', 'Meadow', 'Музей', '도서관'];

export class GeneratedWeb {
  requests = 0;
  distinct = 0;
  repeats = 0;
  robots = 0;
  mostOpen = 0;
  leastGap = Infinity;
  /** The request that came after the least gap. */
  soonest = '';
  #servers = [];
  #seen;
  #failed = new Set();

  /**
   * `flaky` is the share of pages whose first request fails. `dress` makes a response of a page's title and links.
   * With `nameOf`, hosts are names and one server on 127.0.0.1 answers for all. Without, each has an address in `network`.
   */
  constructor({
    hosts,
    pages,
    links = 3,
    latency = 0,
    flaky = 0,
    network = '127.3',
    nameOf = null,
    tls = null,
    isHttp2 = false,
    dress = plain,
  }) {
    Object.assign(this, { hosts, pages, links, latency, flaky, network, nameOf, tls, isHttp2, dress, port: 0 });
    this.#seen = new Uint8Array(this.size);
  }

  address(host) {
    if (this.nameOf) return this.nameOf(host);
    return `${this.network}.${Math.floor(host / 250)}.${(host % 250) + 1}`;
  }

  /** Pages are numbered through all hosts. */
  url(number) {
    return `${this.tls ? 'https' : 'http'}://${this.address(Math.floor(number / this.pages))}:${this.port}/p/${number % this.pages}`;
  }

  get size() {
    return this.hosts * this.pages;
  }

  get seeds() {
    return Array.from({ length: this.hosts }, (_, host) => this.url(host * this.pages));
  }

  title(number) {
    return `${TOPICS[number % TOPICS.length]} ${number}`;
  }

  /** A tree within the host, the next host's front page, and links by chance, of which one in ten may leave the host. */
  linksOf(number) {
    const roll = dice(number);
    const [front, own] = [number - (number % this.pages), number % this.pages];
    const children = [2 * own + 1, 2 * own + 2].filter((child) => child < this.pages).map((child) => front + child);
    const others = Array.from({ length: this.links }, () =>
      roll(10) === 0 ? roll(this.size) : front + roll(this.pages),
    );
    return [...children, ...others, (front + this.pages) % this.size];
  }

  /** What a right crawl from these pages gives. */
  expected(starts = [0]) {
    const depths = new Map(starts.map((start) => [start, 0]));
    for (const [number, depth] of depths)
      for (const link of this.linksOf(number)) if (!depths.has(link)) depths.set(link, depth + 1);
    return Object.fromEntries(
      Array.from(depths, ([number, depth]) => [this.url(number), { title: this.title(number), depth }]),
    );
  }

  async listen() {
    const watches = Array.from({ length: this.hosts }, (_, host) => ({ host, open: 0, answeredAt: -Infinity }));
    const byName = new Map(watches.map((watch) => [this.address(watch.host), watch]));
    const handle = (request, response) => this.#serve(byName.get(hostOf(request).split(':')[0]), request, response);
    for (let host = 0; host < (this.nameOf ? 1 : this.hosts); host++) {
      const createSecure = this.isHttp2 ? http2.createSecureServer : https.createServer;
      const server = this.tls ? createSecure(this.tls, handle) : http.createServer(handle);
      server.keepAliveTimeout = 60_000;
      await once(
        server.listen({ port: this.port, host: this.nameOf ? '127.0.0.1' : this.address(host), backlog: 4096 }),
        'listening',
      );
      this.port = server.address().port;
      this.#servers.push(server);
    }
    return this;
  }

  close() {
    for (const server of this.#servers) {
      server.close();
      server.closeAllConnections?.();
    }
  }

  #serve(watch, request, response) {
    this.mostOpen = Math.max(this.mostOpen, ++watch.open);
    const gap = performance.now() - watch.answeredAt;
    if (gap < this.leastGap) {
      this.leastGap = gap;
      this.soonest = `${hostOf(request)}${request.url} from ${request.socket.remoteAddress} at ${new Date().toISOString()}`;
    }
    const answer = () => {
      watch.open--;
      watch.answeredAt = performance.now();
      this.#answer(watch.host, request, response);
    };
    if (this.latency > 0) setTimeout(answer, this.latency);
    else answer();
  }

  #answer(host, request, response) {
    const own = Number(/^\/p\/(\d+)$/.exec(request.url)?.[1]);
    if (request.url === '/robots.txt') this.robots++;
    if (!(own < this.pages)) return response.writeHead(404).end();
    const number = host * this.pages + own;
    this.requests++;
    if (dice(~number)(1000) < 1000 * this.flaky && !this.#failed.has(number)) {
      this.#failed.add(number);
      return number % 2 === 0 ? response.writeHead(500).end() : request.socket.resetAndDestroy();
    }
    if (this.#seen[number]) this.repeats++;
    else this.distinct++;
    this.#seen[number] = 1;
    const hrefs = this.linksOf(number).map((link) =>
      Math.floor(link / this.pages) === host ? `/p/${link % this.pages}` : this.url(link),
    );
    this.dress(response, { number, title: this.title(number), hrefs }, request);
  }
}

function plain(response, { title, hrefs }) {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.end(`<title>${title}</title>${hrefs.map((href) => `<a href="${href}">more</a>`).join('')}`);
}
