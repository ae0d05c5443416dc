// npm run bench -- [SCENARIO...] [--runs 3] [--scale 1]. docs/performance.md describes the scenarios.
import os from 'node:os';
import { parseArgs } from 'node:util';
import { Bench, percentile, type Figures } from './harness.ts';
import { ceiling } from './ceiling.ts';
import { followers } from './followers.ts';
import { growth } from './growth.ts';
import { importance } from './importance.ts';
import { interfaces } from './interfaces.ts';
import { markdown } from './markdown.ts';
import { links } from './links.ts';
import { million } from './million.ts';
import { RENDERING } from './rendering.ts';
import { SCALE } from './scale.ts';
import { scrapes } from './scrapes.ts';
import { skewed } from './skewed.ts';
import { seeds } from './seeds.ts';
import { SPEED } from './speed.ts';
import { textSearch } from './text-search.ts';

const SCENARIOS = {
  ...SPEED,
  ...SCALE,
  'text-search': textSearch,
  ...RENDERING,
  markdown,
  seeds,
  importance,
  links,
  skewed,
  million,
  ceiling,
  growth,
  interfaces,
  followers,
  scrapes,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' }, scale: { type: 'string', default: '1' } },
});
if (
  positionals.some((name) => !Object.hasOwn(SCENARIOS, name)) ||
  !(Number(values.runs) >= 1 && Number(values.scale) > 0)
) {
  console.error(`Usage: npm run bench -- [${Object.keys(SCENARIOS).join('|')}]... [--runs 3] [--scale 1]`);
  process.exit(2);
}

console.log(
  `${os.availableParallelism()} × ${os.cpus()[0].model}, Node ${process.version}; medians of ${values.runs} at scale ${values.scale}`,
);
for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  const runs: Figures[] = [];
  while (runs.length < Number(values.runs)) {
    const bench = new Bench(Number(values.scale));
    // A run that is cut short would leave its servers running, and gigabytes on the disk.
    const interrupt = () => void (interrupted ??= bench.close().finally(() => process.exit(1)));
    let interrupted: Promise<void> | undefined;
    process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
    runs.push(await SCENARIOS[name](bench).finally(() => interrupted ?? bench.close()));
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
  const medianOf = (key: string) =>
    percentile(
      runs.map((run) => Number(run[key])),
      0.5,
    );
  const figures = Object.entries(runs[0]).map(
    ([key, first]) => `${key}: ${typeof first === 'string' ? first : Number(medianOf(key).toPrecision(3))}`,
  );
  console.log(`${name.padEnd(10)} ${figures.join('; ')}`);
}
