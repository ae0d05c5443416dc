import { crawlfleet, type Bench, type Figures } from './harness.ts';

/** Seeds on each host, by the name of the list. */
const LISTS = { 'one host': Infinity, '100 a host': 100, '1 a host': 1 };

/** Neither hosts nor paths come in sorted order. */
function seedList(count: number, perHost: number) {
  const hosts = Math.max(Math.floor(count / perHost), 1);
  const scattered = (number: number) => (Math.imul(number, 0x9e3779b1) >>> 0).toString(36);
  const seed = (number: number) =>
    `http://www.${scattered(number % hosts)}.localhost/section-${number % 37}/article-${scattered(number)}.html`;
  return Array.from({ length: count }, (_, number) => seed(number)).join('\n');
}

/** With `--detach` no fetcher starts, so the hosts get no request. */
export async function seeds(bench: Bench): Promise<Figures> {
  const count = bench.sized(1_000_000);
  const figures: Figures = { seeds: count };
  for (const [list, perHost] of Object.entries(LISTS)) {
    const command = crawlfleet('--data-dir', list);
    const file = bench.file('seeds', seedList(count, perHost));
    const { seconds, megabytes } = await bench.run([...command, 'crawl', '--name', 'c', '--seeds', file, '--detach']);
    const { queued } = JSON.parse((await bench.run([...command, 'status', 'c', '--json'])).output).counts;
    if (queued !== count) throw new Error(`${queued} of ${count} seeds were queued.`);
    Object.assign(figures, { [`${list}, seconds`]: seconds, [`${list}, peak MB`]: megabytes });
  }
  return figures;
}
