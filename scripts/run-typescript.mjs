import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { BANNER, bundle, root, writeAtomically } from './bundle.mjs';

/** Runs test/NAME/main.ts, which Node 20 cannot read as TypeScript. */
export async function runTypeScript(name) {
  const file = path.join(root, `node_modules/.cache/crawlfleet/${name}.mjs`);
  const { outputFiles } = await bundle([`test/${name}/main.ts`], {
    banner: { js: `${BANNER}\nconst PROJECT_ROOT = ${JSON.stringify(root)};` },
  });
  writeAtomically(file, outputFiles[0].contents);
  await import(pathToFileURL(file).href);
}
