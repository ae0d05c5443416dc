// Builds dist/library.d.ts: the library's types in one file, since the workspaces that declare them are not published.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { dist, root, writeAtomically } from './bundle.mjs';

// Inside the project, so that libraries resolve, and outside node_modules, so that the workspaces count as ours.
const folder = fs.mkdtempSync(path.join(root, '.types-'));
try {
  const emit = ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--rootDir', '.'];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...emit, '--outDir', folder], {
    cwd: root,
    stdio: 'inherit',
  });
  const entry = path.join(folder, 'apps/crawlfleet/src/index.d.ts');
  const rollup = path.join(folder, 'library.d.ts');
  const compilerOptions = {
    target: 'es2023',
    module: 'esnext',
    moduleResolution: 'bundler',
    types: ['node'],
    strict: true,
    skipLibCheck: true,
    paths: { '@crawlfleet/*': [`${folder}/packages/*/src/index.d.ts`, `${folder}/apps/*/src/index.d.ts`] },
  };
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: path.join(root, 'package.json'),
    configObjectFullPath: undefined,
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: entry,
      compiler: { overrideTsconfig: { compilerOptions, files: [entry] } },
      dtsRollup: { enabled: true, untrimmedFilePath: rollup },
      tsdocMetadata: { enabled: false },
      newlineKind: 'lf',
    },
  });
  if (!Extractor.invoke(config, { localBuild: true }).succeeded) throw new Error('The types could not be bundled.');
  writeAtomically(path.join(dist, 'library.d.ts'), fs.readFileSync(rollup));
} finally {
  fs.rmSync(folder, { recursive: true });
}
