import { hash } from 'node:crypto';
import fs from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '@crawlfleet/model';
import { build, type BuildFailure, type Loader, type Plugin } from 'esbuild';
import type { ModuleBundle } from '../modules.ts';

const SCRIPT = /\.[cm]?([jt]sx?)$/i;

/** Supplies `crawlfleet`: a global install cannot be found from the file, and a thread should not load the library. */
const supplyCrawlfleet: Plugin = {
  name: 'crawlfleet',
  setup(builder) {
    const contents = 'export const definePlugin = (plugin) => plugin, defineConfig = (config) => config;';
    builder.onResolve({ filter: /^crawlfleet$/ }, ({ path }) => ({ path, namespace: 'supplied' }));
    builder.onLoad({ filter: /./, namespace: 'supplied' }, () => ({ contents }));
  },
};

/** Packages may hold native code or read their own files, so Node loads them from where they are. */
const leavePackagesOut: Plugin = {
  name: 'packages',
  setup(builder) {
    builder.onResolve({ filter: /^[^./]/ }, async ({ path: name, kind, importer, resolveDir, pluginData }) => {
      if (pluginData === leavePackagesOut || isBuiltin(name) || path.isAbsolute(name)) return undefined;
      const found = await builder.resolve(name, { kind, importer, resolveDir, pluginData: leavePackagesOut });
      if (!found.path.split(path.sep).includes('node_modules') || found.path.endsWith('.json')) return undefined;
      return { path: kind === 'require-call' ? found.path : pathToFileURL(found.path).href, external: true };
    });
  },
};

/** The bundle has no place on disk, so each file is told its own, in these variables. */
const LOCATION = {
  'import.meta.url': '__fileLocation.url',
  'import.meta.filename': '__fileLocation.filename',
  'import.meta.dirname': '__fileLocation.dirname',
  __filename: '__fileLocation.filename',
  __dirname: '__fileLocation.dirname',
};

function readSources(digests: string[]): Plugin {
  return {
    name: 'sources',
    setup(builder) {
      builder.onLoad({ filter: /./, namespace: 'file' }, async ({ path: filename }) => {
        // An editor's or Git's choice of line ends makes no other plug-in.
        const text = (await fs.readFile(filename, 'utf8')).replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
        digests.push(hash('sha256', text));
        const loader = SCRIPT.exec(filename)?.[1]?.toLowerCase() as Loader | undefined;
        if (!loader) return undefined;
        const location = { url: pathToFileURL(filename).href, filename, dirname: path.dirname(filename) };
        // On the first line, so that errors keep their line numbers.
        return { contents: `const __fileLocation = ${JSON.stringify(location)};${text.replace(/^#!.*/, '')}`, loader };
      });
    },
  };
}

export async function bundle(given: string | URL): Promise<ModuleBundle> {
  const file = String(given).startsWith('file:') ? fileURLToPath(given) : path.resolve(String(given));
  const stats = await fs.stat(file).catch(() => null);
  if (!stats?.isFile()) throw new UsageError('bad_module', `There is no file ${file}.`);
  if (!SCRIPT.test(file)) throw new UsageError('bad_module', `${file} is not a JavaScript or TypeScript file.`);
  const url = JSON.stringify(pathToFileURL(file).href);
  const digests: string[] = [];
  const { outputFiles } = await build({
    entryPoints: [file],
    absWorkingDir: path.dirname(file),
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    target: `node${process.versions.node}`,
    // As Node resolves packages, without the fields that only bundlers read.
    mainFields: ['main'],
    conditions: [],
    define: LOCATION,
    banner: {
      js: `import { createRequire as __makeRequire } from 'node:module'; const require = __makeRequire(${url});`,
    },
    footer: { js: `//# sourceURL=${pathToFileURL(file).href}?bundled` },
    logLevel: 'silent',
    plugins: [supplyCrawlfleet, leavePackagesOut, readSources(digests)],
  }).catch((error: unknown) => {
    throw new UsageError('bad_module', `${file} cannot be loaded: ${describeFailure(error)}.`);
  });
  return { file, code: outputFiles[0]?.text ?? '', digest: hash('sha256', digests.sort().join()).slice(0, 12) };
}

function describeFailure(error: unknown): string {
  const first = (error as Partial<BuildFailure>).errors?.[0];
  if (!first) return messageOf(error);
  return first.location ? `${first.text} (${first.location.file}, line ${first.location.line})` : first.text;
}
