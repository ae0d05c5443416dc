import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };

export default defineConfig({
  define: {
    BUILD_FOLDER: JSON.stringify(new URL('dist/', import.meta.url).href),
    BUILD_VERSION: JSON.stringify(manifest.version),
  },
  test: {
    include: ['{apps,packages}/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    globalSetup: 'test/support/set-up.ts',
    // Most tests wait on delays and servers more than they compute.
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
