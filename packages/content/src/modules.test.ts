import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { bundleModule, importModule } from './modules.ts';

/** Writes the files to a new folder, and gives the path of the first. */
function project(files) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet module #')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return path.join(folder, Object.keys(files)[0]);
}

test('imports TypeScript with its own files and packages, where crawlfleet is not installed', async () => {
  const file = project({
    'main.ts': `import { defineConfig } from 'crawlfleet'; import esm from 'esm'; import cjs from 'cjs';
      import { here } from './lib/place.js'; import list from './list.json';
      export default defineConfig({ esm, cjs, here, list, top: await Promise.resolve(1 as number) });`,
    'lib/place.ts': 'export const here: string = import.meta.dirname;',
    'list.json': '\ufeff[1]',
    'node_modules/esm/package.json': '{"type":"module","exports":"./a.js"}',
    'node_modules/esm/a.js': 'export default "esm"',
    'node_modules/cjs/index.js': 'module.exports = "cjs"',
  });
  const here = path.join(path.dirname(file), 'lib');
  expect((await importModule(pathToFileURL(file))).default).toEqual({
    esm: 'esm',
    cjs: 'cjs',
    here,
    list: [1],
    top: 1,
  });
});

test('imports CommonJS', async () => {
  const file = project({
    'main.cjs': `module.exports = { name: require('node:path').basename(__filename), cjs: require('cjs') };`,
    'node_modules/cjs/index.js': 'module.exports = "cjs"',
  });
  expect((await importModule(file)).default).toEqual({ name: 'main.cjs', cjs: 'cjs' });
});

test('has a digest that follows imported files, but not the folder or line ends', async () => {
  const digestOf = async (part) =>
    (await bundleModule(project({ 'a.js': `export * from './b.js'`, 'b.js': part }))).digest;
  const digest = await digestOf('export const b = 1;\n');
  expect(await digestOf('\ufeffexport const b = 1;\r\n')).toBe(digest);
  expect(await digestOf('export const b = 2;\n')).not.toBe(digest);
});

test.each([
  ['a.ts', '\nexport default {,}', /a\.ts, line 2/],
  ['a.ts', `import 'absent'`, /Could not resolve "absent"/],
  ['a.js', `throw new Error('no key')`, /failed as it was loaded: no key\./],
  ['a.py', '', /not a JavaScript or TypeScript file/],
])('says why %s with %j cannot be loaded', async (name, text, message) => {
  await expect(importModule(project({ [name]: text }))).rejects.toThrow(message);
});
