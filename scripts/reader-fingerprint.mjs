import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { bundle, dist, manifest } from './bundle.mjs';

/**
 * A hash of all that decides how a page is read: the code of the threads that read, their WebAssembly, and the libraries
 * that are installed beside it. Comments, names and the package's version do not count.
 */
export async function readerFingerprint(entries) {
  const { outputFiles } = await bundle(entries, { minify: true, define: { BUILD_VERSION: '""' } });
  const code = outputFiles.map(({ text }) => text).join('');
  const libraries = Object.entries(manifest.dependencies).filter(([name]) => code.includes(`"${name}`));
  return createHash('sha256')
    .update(code)
    .update(fs.readFileSync(path.join(dist, 'skip.wasm')))
    .update(JSON.stringify(libraries))
    .digest('hex')
    .slice(0, 16);
}
