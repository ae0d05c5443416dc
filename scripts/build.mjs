// Builds dist/. Several builds may run at once, and beside a crawlfleet that runs from dist/.
import fs from 'node:fs';
import path from 'node:path';
import buildDatabase from './build-database.mjs';
import { bundle, dist, manifest, removeStaleFiles, writeAtomically } from './bundle.mjs';
import { licenceNotices } from './licences.mjs';
import { withQuickSpreads } from './quick-spreads.mjs';
import { readerFingerprint } from './reader-fingerprint.mjs';
import { undeclaredModules } from './undeclared-modules.mjs';

const ENTRIES = {
  crawlfleet: 'apps/crawlfleet/src/cli/main.ts',
  library: 'apps/crawlfleet/src/index.ts',
  'reading-thread': 'packages/threads/src/main.ts',
  'document-thread': 'packages/content/src/convert/thread.ts',
};

async function buildProgram() {
  const { outputFiles, metafile } = await bundle(ENTRIES, {
    define: {
      BUILD_READER: JSON.stringify(await readerFingerprint([ENTRIES['reading-thread'], ENTRIES['document-thread']])),
    },
    splitting: true,
    // A library's ES modules, where it has them, lose what we do not use.
    mainFields: ['module', 'main'],
    // Less to parse at each start. Names stay, for stack traces and profiles.
    minifyWhitespace: true,
    minifySyntax: true,
    // Node prints the whole line of an uncaught error, and a program that uses the library may leave one uncaught.
    lineLimit: 120,
    // The chunks stay beside the entries, where `builtFile` looks.
    chunkNames: '[name]-[hash]',
    metafile: true,
  });
  const databaseThread = path.join(dist, 'pglite-thread.js');
  const scripts = [...outputFiles, { path: databaseThread, text: fs.readFileSync(databaseThread, 'utf8') }];
  const faults = undeclaredModules(scripts, manifest.dependencies);
  if (faults.length > 0) throw new Error(faults.join('\n'));

  const isEntry = (file) => Object.hasOwn(ENTRIES, path.basename(file.path, '.js'));
  // Entries go last, so that none names a chunk that is not there yet.
  for (const chunk of outputFiles.filter((file) => !isEntry(file)))
    writeAtomically(chunk.path, withQuickSpreads(chunk.text));
  for (const entry of outputFiles.filter(isEntry)) {
    writeAtomically(entry.path, withQuickSpreads(entry.text).replace(/^(#!.*\n)?/, '#!/usr/bin/env node\n'), 0o755);
  }
  writeAtomically(path.join(dist, 'LICENSES.txt'), licenceNotices(Object.keys(metafile.inputs)));
  removeStaleFiles(dist, /-[A-Z0-9]{8}\.js$|\.tmp$/);
}

const buildWebAssets = () => import('../apps/web/build.mjs');
const buildPageScripts = () => import('../packages/render/build.mjs');
const buildScanner = () => import('../packages/reader/build.mjs');

for (const step of [buildDatabase, buildScanner, buildProgram, buildWebAssets, buildPageScripts]) {
  await step().catch((error) => {
    // esbuild has already printed its own errors.
    if (!error.errors) console.error(error);
    process.exitCode = 1;
  });
}
