// Builds what the embedded database needs: its thread's script, and the empty database that a new folder starts as.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle, dist, manifest, removeStaleFiles, root, writeAtomically } from './bundle.mjs';
import { cache, cached } from './cache.mjs';

const SOURCE = 'packages/database/src/drivers';

export default async function buildDatabase() {
  const [thread] = (await bundle([`${SOURCE}/pglite-thread.ts`])).outputFiles;
  writeAtomically(thread.path, thread.contents);

  const define = { BUILD_FOLDER: JSON.stringify(`${pathToFileURL(dist).href}/`), BUILD_VERSION: '""' };
  const [preparer] = (await bundle([`${SOURCE}/prepare.ts`], { define })).outputFiles;
  const script = await cached('prepare.mjs', [preparer.text], () => preparer.text);
  const load = () => import(pathToFileURL(script).href);

  const pglite = manifest.dependencies['@electric-sql/pglite'];
  const clusterInputs = ['prepare.ts', 'folder-image.ts'].map((name) => fs.readFileSync(path.join(root, SOURCE, name)));
  const cluster = await cached('cluster.gz', [pglite, ...clusterInputs], async () => (await load()).prepareCluster());
  // The preparer's text holds the migrations.
  const empty = await cached('empty-database.gz', [pglite, preparer.text, thread.text], async () =>
    (await load()).prepareEmptyDatabase(fs.readFileSync(cluster)),
  );
  writeAtomically(path.join(dist, 'empty-database.gz'), fs.readFileSync(empty));
  removeStaleFiles(cache);
}
