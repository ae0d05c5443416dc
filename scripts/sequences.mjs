// npm run sequences -- [--count 1000] [--seed N]. docs/reliability.md describes it.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';

const { count, seed } = parseArgs({
  options: { count: { type: 'string', default: '1000' }, seed: { type: 'string', default: String(randomInt(1e6)) } },
}).values;
if (!/^[1-9]\d*$/.test(count) || !/^\d+$/.test(seed)) {
  console.error('Usage: npm run sequences -- [--count 1000] [--seed N]');
  process.exit(2);
}
console.log(`Seed ${seed}, ${count} sequences`);
Object.assign(process.env, { SEQUENCES_SEED: seed, SEQUENCES_COUNT: count });
await startVitest('test', ['test/sequences.test.ts'], { run: true, project: ['quick'], disableConsoleIntercept: true });
