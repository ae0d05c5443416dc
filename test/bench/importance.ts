import { dice } from '../support/generated-web.mjs';
import { crawlfleet, FLAT_OUT, type Scenario } from './harness.ts';

/** Each link goes by chance to a page that has links already, which gives a power law. Page numbers say nothing. */
function powerLawLinks(size: number) {
  const roll = dice(7);
  const targets = Array.from({ length: 20 }, () => roll(size));
  return Array.from({ length: size }, (_, number) => {
    const links = Array.from({ length: 8 }, () => (roll(10) < 7 ? targets[roll(targets.length)] : roll(size)));
    targets.push(...links);
    return [...new Set([...links, (number + 1) % size])];
  });
}

function pageRank(links: number[][]) {
  let ranks = links.map(() => 1 / links.length);
  for (let round = 0; round < 50; round++) {
    const next = links.map(() => 0.15 / links.length);
    for (const [from, targets] of links.entries())
      for (const to of targets) next[to] += (0.85 * ranks[from]) / targets.length;
    ranks = next;
  }
  return ranks;
}

export const importance: Scenario = async (bench) => {
  const web = await bench.web({ hosts: bench.sized(50), pages: 200 });
  const links = powerLawLinks(web.size);
  web.linksOf = (number) => links[number];
  const ranks = pageRank(links);
  const rankByUrl = new Map(ranks.map((rank, number) => [web.url(number), rank]));
  const percentOf = (some: number[]) => 100 * some.reduce((sum, rank) => sum + rank);
  const figures = {
    'best possible, % of PageRank': percentOf(ranks.toSorted((one, other) => other - one).slice(0, web.size / 10)),
  };
  for (const order of ['breadth', 'importance']) {
    await bench.crawl(
      order,
      [web.url(0)],
      [...FLAT_OUT, '--scope', 'all', '--order', order, '--max-pages', String(web.size / 10)],
    );
    const { output } = await bench.run(crawlfleet('export', order, '--state', 'done'));
    figures[order] = percentOf(
      output
        .trim()
        .split('\n')
        .map((line) => rankByUrl.get(JSON.parse(line).url)!),
    );
  }
  return figures;
};
