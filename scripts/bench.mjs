// Runs test/bench, which Node 20 cannot read as TypeScript.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { BANNER, bundle, root, writeAtomically } from './bundle.mjs';

const file = path.join(root, 'node_modules/.cache/crawlfleet/bench.mjs');
const { outputFiles } = await bundle(['test/bench/main.ts'], {
  banner: { js: `${BANNER}\nconst PROJECT_ROOT = ${JSON.stringify(root)};` },
});
writeAtomically(file, outputFiles[0].contents);
await import(pathToFileURL(file).href);
