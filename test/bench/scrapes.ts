import { percentile, rounded, type Bench, type Figures } from './harness.ts';
import { memoryOf } from './processes.ts';

const MEMORY_SAMPLES = 5;

/** Scrapes through one `serve` on its embedded database, each of a page of its own. A refusal counts as lost. */
export async function scrapes(bench: Bench): Promise<Figures> {
  const web = await bench.web({ hosts: bench.sized(50), pages: bench.sized(40, 3) });
  const { url, pid } = await bench.serve('--allow-private');
  const times: number[] = [];
  const memory: number[] = [];
  let [sent, lost] = [0, 0];

  async function client() {
    while (sent < web.size) {
      const number = (sent % web.hosts) * web.pages + Math.floor(sent++ / web.hosts);
      const sentAt = performance.now();
      const response = await fetch(`${url}/v2/scrape`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ url: web.url(number) }),
      });
      const { data } = await response.json();
      if (!data?.markdown || data.metadata.title !== web.title(number)) lost++;
      times.push(performance.now() - sentAt);
      if (times.length % Math.ceil(web.size / MEMORY_SAMPLES) === 0) memory.push(rounded(memoryOf(pid, 'VmRSS')));
    }
  }

  const start = performance.now();
  await Promise.all(Array.from({ length: bench.sized(100) }, client));
  return {
    scrapes: web.size,
    lost,
    'scrapes/s': web.size / ((performance.now() - start) / 1000),
    'p95 ms': percentile(times, 0.95),
    'MB after each fifth': memory.join(' '),
    'least gap ms': web.leastGap,
    'most at once on a host': web.mostOpen,
    'robots.txt requests': web.robots,
  };
}
