import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { BANNER, bundle, root, writeAtomically } from './bundle.mjs';

/** Runs a module that Node 20 cannot read as TypeScript, and gives its exports. */
export async function runTypeScript(name, entry = `test/${name}/main.ts`) {
  const file = path.join(root, `node_modules/.cache/crawlfleet/${name}.mjs`);
  const { outputFiles } = await bundle([entry], {
    banner: { js: `${BANNER}\nconst PROJECT_ROOT = ${JSON.stringify(root)};` },
  });
  writeAtomically(file, outputFiles[0].contents);
  return import(pathToFileURL(file).href);
}
