// The same operations through the command, the library and the API, on one crawl in Postgres.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { serveFlawedWeb } from './flawed-web.ts';
import { BUILD, crawlfleet, FLAT_OUT, progress, rounded, timesOf, type Figures, type Scenario } from './harness.ts';

type Client = Awaited<ReturnType<typeof import('@crawlfleet/crawlfleet').open>>;

/** The command's arguments, the library's call and the API's path. */
type Operation = [string[], (client: Client) => unknown, string];

async function drain(result: unknown) {
  let count = 0;
  if (Symbol.asyncIterator in Object(result)) for await (const _ of result as AsyncIterable<unknown>) count++;
  else if (await result) count++;
  if (count === 0) throw new Error('An operation gave nothing.');
}

function exporting(options: Record<string, string | boolean>): Operation {
  const entries = Object.entries(options);
  return [
    ['export', 'c', ...entries.flatMap(([name, value]) => (value === true ? `--${name}` : [`--${name}`, `${value}`]))],
    (client) => client.export('c', options),
    `crawls/c/export?${entries.map((entry) => entry.join('=')).join('&')}`,
  ];
}

function reporting(kind: 'broken' | 'duplicates'): Operation {
  return [['report', 'c', kind, '--json'], (client) => client.report('c', kind), `crawls/c/report/${kind}`];
}

function operationsOn(url: string, folder: string): Record<string, Operation> {
  const warc = exporting({ format: 'warc' });
  return {
    status: [['status', 'c'], (client) => client.status('c'), 'crawls/c'],
    why: [['why', 'c', url], (client) => client.why('c', url), `crawls/c/why?url=${url}`],
    search: [['search', 'page 7'], (client) => client.search('page 7'), 'search?q=page+7'],
    'links --to': [['links', 'c', '--to', url], (client) => client.links('c', { to: url }), `crawls/c/links?to=${url}`],
    rows: exporting({}),
    items: exporting({ items: true }),
    warc: [warc[0], (client) => client.export('c', { output: path.join(folder, 'c.warc.gz') }), warc[2]],
    markdown: exporting({ with: 'markdown' }),
    metadata: exporting({ with: 'metadata' }),
    chunks: exporting({ format: 'chunks' }),
    unique: exporting({ unique: true }),
    'report broken': reporting('broken'),
    'report duplicates': reporting('duplicates'),
    changes: [['changes', 'c', '--json'], (client) => client.changes('c'), 'crawls/c/changes?format=jsonl'],
  };
}

export const interfaces: Scenario = async (bench) => {
  const query = await bench.servers();
  const { seeds, revise } = await serveFlawedWeb(bench, bench.sized(10_000, 200));
  const crawl = await bench.crawl('c', seeds, [...FLAT_OUT, '--sitemaps', '--extract', 'heading=h1']);
  revise();
  const recrawl = await bench.run(crawlfleet('recrawl', 'c'));
  await query('VACUUM ANALYZE');

  const { open } = await import(pathToFileURL(path.join(path.dirname(BUILD), 'library.js')).href);
  const client: Client = await open({ databaseUrl: bench.env.CRAWLFLEET_DATABASE_URL });
  bench.later(() => client.close());
  const server = await bench.serve();
  async function get(route: string) {
    const response = await fetch(`${server.url}/${route}`);
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${await response.text()}`);
    await drain(response.body);
  }
  const secondsOf = async (work: () => Promise<unknown>) => rounded((await timesOf(1, work))[0] / 1000);

  const figures: Figures = { 'crawl, s': crawl.seconds, 'recrawl, s': recrawl.seconds };
  const note = (name: string, ...seconds: number[]) =>
    progress(`${name}: ${(figures[`${name}, s`] = seconds.join(' '))}`);
  for (const [name, [args, call, route]] of Object.entries(operationsOn(seeds[0].replace(/0$/, '7'), bench.folder))) {
    note(
      name,
      await secondsOf(() => bench.run(crawlfleet(...args), (stdout) => drain(stdout).then(String))),
      await secondsOf(() => drain(call(client))),
      await secondsOf(() => get(`api/${route}`)),
    );
    fs.rmSync(path.join(bench.folder, 'c.warc.gz'), { force: true });
  }
  for (const page of ['', '/pages', '/changes', '/items', '/reports/broken', '/reports/broken?after=100_100'])
    note(`dashboard ${page || '/'}`, await secondsOf(() => get(`crawls/c${page}`)));
  return figures;
};
