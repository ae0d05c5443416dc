// Builds dist/. Several builds may run at once, and beside a crawlfleet that runs from dist/.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import buildDatabase from './build-database.mjs';
import { bundle, root, writeAtomically } from './bundle.mjs';

const entries = { crawlfleet: 'apps/cli/src/main.ts', 'parser-thread': 'apps/parser/src/thread.ts' };
await buildDatabase();
for (const [name, entry] of Object.entries(entries)) {
  if (!fs.existsSync(path.join(root, entry))) continue;
  const files = await bundle({ [name]: entry }, { splitting: true });
  for (const file of files.reverse()) writeAtomically(file.path, file.contents, 0o755);
}
const webBuild = path.join(root, 'apps/web/build.mjs');
if (fs.existsSync(webBuild)) await import(pathToFileURL(webBuild).href);
