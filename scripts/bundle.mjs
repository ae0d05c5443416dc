// What the build's steps share: esbuild's options, and writes that are safe while dist/ is in use.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

export const root = path.join(import.meta.dirname, '..');
export const dist = path.join(root, 'dist');
export const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

// Inlined CommonJS needs a `require` for Node's own modules.
export const BANNER = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);`;

/** These are installed too: Bull Board requires BullMQ, and the library's types name cheerio's. */
const ALSO_BUNDLED = ['bullmq', 'cheerio'];

/**
 * Bundles the workspaces and their libraries, since Node reads one bundle much faster than hundreds of files.
 * The root's `dependencies` stay outside it, and are installed with the package. Writes nothing.
 */
export function bundle(entryPoints, { define, ...options } = {}) {
  const external = Object.keys(manifest.dependencies).filter((name) => !ALSO_BUNDLED.includes(name));
  // esbuild's own `external` would also catch what an inlined library imports, which may be another version.
  const leaveOut = (builder) =>
    builder.onResolve({ filter: new RegExp(`^(${external.join('|')})($|/)`) }, ({ importer }) =>
      path.relative(root, importer).includes('node_modules') ? undefined : { external: true },
    );
  return build({
    absWorkingDir: root,
    entryPoints,
    outdir: dist,
    write: false,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    plugins: [{ name: 'leave-out', setup: leaveOut }],
    define: {
      BUILD_FOLDER: '"./"',
      BUILD_VERSION: JSON.stringify(manifest.version),
      BUILD_READER: '""',
      // The warning is about later releases of the SDK, which cannot reach a bundle.
      'process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED': '"true"',
      // BullMQ packs only a job's few options, so it needs no native add-on.
      'process.env.MSGPACKR_NATIVE_ACCELERATION_DISABLED': '"true"',
      ...define,
    },
    banner: { js: BANNER },
    ...options,
  });
}

/** A reader sees the old file or the new one, never a part. */
export function writeAtomically(file, contents, mode = 0o644) {
  const draft = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(draft, contents, { mode });
  fs.renameSync(draft, file);
}

/** Removes what no build has written for a while. Until then, a running process may still load it. */
export function removeStaleFiles(folder, pattern = /./) {
  const limit = Date.now() - 30 * 60_000;
  for (const name of fs.readdirSync(folder).filter((name) => pattern.test(name))) {
    const file = path.join(folder, name);
    if (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs < limit) fs.rmSync(file, { force: true });
  }
}
