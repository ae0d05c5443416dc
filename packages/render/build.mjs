// Bundles the scripts that run within rendered pages into dist/render.
import path from 'node:path';
import { bundle, dist, writeAtomically } from '../../scripts/bundle.mjs';

for (const [name, globalName] of [['watch'], ['read', 'reader']]) {
  const { outputFiles } = await bundle([`packages/render/page/${name}.ts`], {
    outdir: path.join(dist, 'render'),
    platform: 'browser',
    format: 'iife',
    target: 'es2022',
    globalName,
    banner: {},
    // They are sent and parsed for each page.
    minify: true,
  });
  for (const file of outputFiles) writeAtomically(file.path, file.contents);
}
