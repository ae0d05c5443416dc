// Random sequences of commands on changing sites, held to an oracle. docs/reliability.md describes them.
import { expect, test } from 'vitest';
import { startFleet } from './sequences/fleet.ts';
import { Sequence } from './sequences/sequence.ts';
import { hasServers } from './support/servers.ts';

const AT_ONCE = 80;

// `npm run sequences` sets these.
const first = Number(process.env.SEQUENCES_SEED ?? 1);
const count = Number(process.env.SEQUENCES_COUNT ?? 30);

test.skipIf(!hasServers)(
  `${count} sequences from seed ${first} leave the right rows, bytes, counters and changes`,
  { timeout: 180_000 + count * 5000 },
  async () => {
    const fleet = await startFleet();
    const seeds = Array.from({ length: count }, (_, index) => first + index).values();
    const failed: number[] = [];
    let ended = 0;
    async function runSome() {
      for (const seed of seeds) {
        const failure = await new Sequence(fleet, seed).run();
        if (++ended % 50 === 0) console.log(`${ended} sequences`);
        if (failure === null) continue;
        failed.push(seed);
        console.error(failure);
      }
    }
    await Promise.race([fleet.ticking, Promise.all(Array.from({ length: AT_ONCE }, runSome))]);
    await fleet.stop();
    expect(
      failed,
      `${count - failed.length} of ${count} passed. Repeat one with \`npm run sequences -- --seed N --count 1\``,
    ).toEqual([]);
  },
);
