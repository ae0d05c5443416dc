import path from 'node:path';
import { expect, test } from 'vitest';
import { commandLine, ROOT } from '../support/cli.ts';
import { hasServers } from '../support/servers.ts';
import { hasChromium } from '../support/tools.ts';

// `large` and `servers` are other sizes of scenarios that run here. Benchmarks use /proc and many loopback addresses.
test.skipIf(!hasServers || process.platform !== 'linux')(
  'the benchmarks still run, at a size that measures nothing',
  { timeout: 400_000 },
  async () => {
    const scenarios = [
      'https',
      'http2',
      'hosts',
      'site',
      'markdown',
      'seeds',
      'chain',
      'costs',
      'polite',
      'fetchers',
      'frontier',
      'search',
      'text-search',
      'text-rate',
      'importance',
      'links',
      'skewed',
      'million',
      'ceiling',
      'growth',
      'interfaces',
      'followers',
      'scrapes',
      ...(hasChromium ? ['render', 'render-plain'] : []),
    ];
    const output = await commandLine({}, [process.execPath, path.join(ROOT, 'scripts/bench.mjs')]).run(
      ...scenarios,
      '--scale',
      '0.001',
      '--runs',
      '1',
    );
    expect(
      output
        .trim()
        .split('\n')
        .slice(1)
        .map((line) => line.split(' ')[0]),
    ).toEqual(scenarios);
    expect(output).not.toContain('NaN');
  },
);
