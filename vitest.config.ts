import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };

// What the build would substitute. Vitest gives `define` to the tests but not to the global set-up, which runs here.
const constants = {
  BUILD_FOLDER: new URL('dist/', import.meta.url).href,
  BUILD_VERSION: manifest.version,
  BUILD_READER: 'source',
};
const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
Object.assign(globalThis, constants);

/** Unit tests that sit beside their code, but compute for too long to be in the quick suite. */
const SLOW_UNIT_TESTS = ['packages/reader/src/traps.test.ts'];

/** Tests of the engine that take long, or that mock a module and so cannot share theirs. */
const LONG_ENGINE_TESTS = [
  'test/{result-pages,scrape-page}.test.ts',
  'test/{trouble,aliases,login,skip-links,links,kinds,repeats,render-queue,webhooks,scrape-load}.test.ts',
  'test/{changes,sequences,search-page,host-pages,page-list,reports}.test.ts',
];

/** It starts a dozen processes and two browsers, which must meet real timeouts. */
const FLEET_TEST = 'test/slow/machines.test.ts';

const suite = (name: string, include: string[], more = {}) => ({
  // A copy, since Vitest empties the object that it is given.
  define: { ...define },
  test: {
    name,
    include,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
    ...more,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/set-up.ts',
    // More than two cores' worth, since many tests wait on servers more than they compute.
    maxWorkers: 4,
    projects: [
      // Its files share their modules, since loading them for each would take a third of the time.
      suite('quick', ['{apps,packages}/*/src/**/*.test.ts', 'test/*.test.ts'], {
        exclude: [...SLOW_UNIT_TESTS, ...LONG_ENGINE_TESTS],
        isolate: false,
        restoreMocks: true,
      }),
      suite('commands', ['test/commands/*.test.ts', ...LONG_ENGINE_TESTS]),
      // The quick suite runs the engine on Postgres. Its widest tests run here again, on the embedded database.
      suite('slow', ['test/slow/*.test.ts', ...SLOW_UNIT_TESTS, 'test/{crawling,control}.test.ts'], {
        globalSetup: 'test/slow/set-up.ts',
        env: { TEST_DATABASE: 'embedded' },
        exclude: [FLEET_TEST],
      }),
      suite('alone', [FLEET_TEST], { sequence: { groupOrder: 1 } }),
    ],
  },
});
