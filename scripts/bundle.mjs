// What the build's steps share: esbuild's options, and writes that are safe while dist/ is in use.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

export const root = path.join(import.meta.dirname, '..');
export const dist = path.join(root, 'dist');
export const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

/** Bundles `entryPoints` into dist/ and returns the files. */
export async function bundle(entryPoints, options = {}) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir: dist,
    write: false,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(manifest.dependencies),
    define: { BUILD_FOLDER: '"./"', BUILD_VERSION: JSON.stringify(manifest.version) },
    ...options,
  });
  return outputFiles;
}

/** A reader sees the old file or the new one, never a part. */
export function writeAtomically(file, contents, mode = 0o644) {
  if (fs.existsSync(file) && fs.readFileSync(file).equals(Buffer.from(contents))) return;
  const draft = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(draft, contents, { mode });
  fs.renameSync(draft, file);
}
