import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { makeCertificate } from '../support/certificates.mjs';
import { crawlfleet, FLAT_OUT, ROOT, type Bench, type Scenario } from './harness.ts';

export const MANUAL = '/usr/share/doc/postgresql-doc-15/html';

/** Gives the URL of its first page. */
export async function serveManual(bench: Bench) {
  const files = new Map(fs.readdirSync(MANUAL).map((name) => [`/${name}`, fs.readFileSync(path.join(MANUAL, name))]));
  const server = http.createServer(({ url }, response) =>
    response.writeHead(files.has(url!) ? 200 : 404, { 'content-type': 'text/html' }).end(files.get(url!)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  bench.later(() => server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/index.html`;
}

export async function flatOut(bench: Bench, shape: Parameters<Bench['web']>[0], flags: string[] = []) {
  const web = await bench.web(shape);
  const { seconds, cpu, ownCpuMs, megabytes } = await bench.crawl('c', web.seeds, [...FLAT_OUT, ...flags]);
  await bench.check('c', web);
  return {
    pages: web.size,
    seconds,
    'pages/s': web.size / seconds,
    'CPU ms a page': (1000 * cpu) / web.size,
    'own CPU ms a page': ownCpuMs / web.size,
    'peak MB': megabytes,
  };
}

export const usual = (bench: Bench) => ({ hosts: bench.sized(50), pages: 200 });

async function overTls(bench: Bench, isHttp2: boolean) {
  await bench.servers();
  const shape = usual(bench);
  const tls = makeCertificate(bench.folder, 'web', {
    hosts: Array.from({ length: shape.hosts }, (_, host) => `127.3.0.${host + 1}`),
  });
  return flatOut(bench, { ...shape, tls, isHttp2 }, ['--ca', 'web.pem']);
}

function peer(variable: string, commandOf: (place: string) => string[]): Scenario {
  return async (bench) => {
    const place = process.env[variable];
    if (!place) return { skipped: `set ${variable}` };
    const web = await bench.web(usual(bench));
    const { seconds, cpu } = await bench.run([...commandOf(place), bench.file('seeds', web.seeds.join('\n'))]);
    return { pages: web.distinct, 'pages/s': web.distinct / seconds, 'CPU ms a page': (1000 * cpu) / web.distinct };
  };
}

export const SPEED: Record<string, Scenario> = {
  servers: (bench) => bench.servers().then(() => flatOut(bench, usual(bench))),
  embedded: (bench) => flatOut(bench, usual(bench)),
  scrapy: peer('SCRAPY_PYTHON', (python) => [python, path.join(ROOT, 'test/bench/with-scrapy.py')]),
  crawlee: peer('CRAWLEE_FOLDER', (folder) => [
    process.execPath,
    path.join(ROOT, 'test/bench/with-crawlee.mjs'),
    folder,
  ]),
  large: (bench) => flatOut(bench, { hosts: bench.sized(500), pages: 200 }),
  hosts: (bench) => bench.servers().then(() => flatOut(bench, { hosts: bench.sized(5000), pages: 2 })),
  https: (bench) => overTls(bench, false),
  http2: (bench) => overTls(bench, true),

  async site(bench) {
    if (!fs.existsSync(MANUAL)) return { skipped: "install Debian's postgresql-doc-15" };
    const seed = await serveManual(bench);
    const { seconds } = await bench.crawl('c', [seed], [...FLAT_OUT, '--max-pages', String(bench.sized(2000))]);
    return { pages: JSON.parse((await bench.run(crawlfleet('status', 'c', '--json'))).output).counts.done, seconds };
  },

  /** The same crawls without and with --full-text, each on a new embedded database. */
  async 'text-rate'(bench) {
    const web = await bench.web(usual(bench));
    const sites = { generated: web.seeds, ...(fs.existsSync(MANUAL) && { manual: [await serveManual(bench)] }) };
    const figures = {};
    for (const [name, seeds] of Object.entries(sites)) {
      const crawl = (...flags: string[]) => {
        bench.env.CRAWLFLEET_DATA_DIR = fs.mkdtempSync(path.join(bench.folder, 'data-'));
        return bench.crawl('c', seeds, [...FLAT_OUT, '--max-pages', String(bench.sized(10_000)), ...flags]);
      };
      const [plain, full] = [await crawl(), await crawl('--full-text')];
      figures[`${name}, s without`] = plain.seconds;
      figures[`${name}, s with`] = full.seconds;
      figures[`${name}, share of the rate`] = plain.seconds / full.seconds;
    }
    return figures;
  },

  async chain(bench) {
    const figures = {};
    for (const place of ['embedded', 'servers']) {
      if (place === 'servers') await bench.servers();
      const web = await bench.web({ hosts: 1, pages: bench.sized(1000) });
      web.linksOf = (number) => [(number + 1) % web.size];
      figures[`${place}, ms a page`] =
        (1000 * (await bench.crawl('c', web.seeds, ['--delay', '0'])).seconds) / web.size;
      await bench.check('c', web);
    }
    return figures;
  },

  /** What each role and the database cost, as separate processes. */
  async costs(bench) {
    const query = await bench.servers();
    const web = await bench.web(usual(bench));
    await bench.crawl('c', web.seeds, [...FLAT_OUT, '--detach']);
    const roles = ['scheduler', 'fetcher', 'parser'].map((role) => ({ role, ...bench.start(crawlfleet(role)) }));
    const { cpu } = await bench.run(crawlfleet('status', 'c', '--watch'));
    const ticksOf = (pid?: number) =>
      fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).map(Number);
    const costs = roles.map(({ role, child }): [string, number] => [
      `${role} ms`,
      (10 * ticksOf(child.pid).reduce((user, system) => user + system)) / web.size,
    ]);
    await bench.check('c', web);
    const sizeOf = async (which: string) =>
      Number(
        (
          await query(
            `SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace = 'crawlfleet'::regnamespace AND relname ${which}`,
          )
        )[0].sum,
      ) / web.size;
    return {
      ...Object.fromEntries(costs),
      'servers ms': (1000 * cpu) / web.size - costs.reduce((sum, [, cost]) => sum + cost, 0),
      'row bytes': await sizeOf("IN ('urls', 'pages', 'search_entries', 'segments')"),
      'raw bytes': await sizeOf("= 'blobs'"),
    };
  },
};
