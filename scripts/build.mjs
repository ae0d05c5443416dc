// Bundles the private workspaces into dist/. Runtime dependencies stay outside the bundle.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.join(import.meta.dirname, '..');
const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
const entries = {
  crawlfleet: 'apps/cli/src/main.ts',
  'parser-thread': 'apps/parser/src/thread.ts',
  'pglite-thread': 'packages/store/src/database/pglite-thread.ts',
};

for (const [name, entry] of Object.entries(entries)) {
  if (!fs.existsSync(path.join(root, entry))) continue;
  await build({
    absWorkingDir: root,
    entryPoints: { [name]: entry },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(manifest.dependencies),
    define: { BUILD_FOLDER: '"./"', BUILD_VERSION: JSON.stringify(manifest.version) },
  }).catch(() => (process.exitCode = 1));
}
