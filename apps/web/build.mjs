// Bundles the browser's script and styles into dist/web.
import path from 'node:path';
import { bundle, dist, writeAtomically } from '../../scripts/bundle.mjs';
import { licenceNotices } from '../../scripts/licences.mjs';

const outdir = path.join(dist, 'web');
const { outputFiles, metafile } = await bundle(
  ['apps/web/browser/app.ts', 'apps/web/browser/app.css', 'apps/web/browser/icon.svg'],
  {
    outdir,
    platform: 'browser',
    target: 'es2022',
    loader: { '.svg': 'copy' },
    banner: {},
    minify: true,
    metafile: true,
  },
);
for (const file of outputFiles) writeAtomically(file.path, file.contents);
writeAtomically(path.join(outdir, 'LICENSES.txt'), licenceNotices(Object.keys(metafile.inputs)));
