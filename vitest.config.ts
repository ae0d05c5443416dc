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
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
