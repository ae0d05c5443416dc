import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withQuickSpreads } from '../scripts/quick-spreads.mjs';
import { readerFingerprint } from '../scripts/reader-fingerprint.mjs';
import { undeclaredModules } from '../scripts/undeclared-modules.mjs';
import { scratchFile } from './support/scratch.ts';

test.each([
  (name: string) => `import x from '${name}'`,
  (name: string) => `export * from '${name}/part'`,
  (name: string) => `await import(\`${name}/\${part}\`)`,
  (name: string) => `__require('${name}')`,
  (name: string) => `createRequire2(import.meta.url)('${name}')`,
  (name: string) => `const load = module.createRequire(import.meta.url); load('${name}')`,
  (name: string) => `require.resolve('${name}')`,
  (name: string) => `import.meta.resolve("${name}")`,
])('the build finds a module that the package does not declare, in form %#', (loading) => {
  const faults = (name: string) => undeclaredModules([{ path: '/dist/a.js', text: loading(name) }], { '@a/b': '1' });
  expect(faults('@a/b')).toEqual([]);
  expect(faults('@a/c')).toEqual([expect.stringMatching(/^a.js loads @a\/c/)]);
  expect(faults('./missing')).toHaveLength(1);
});

test('rewritten spreads make the same objects, and those share a hidden class', () => {
  const program = withQuickSpreads(`
    const one = { a: 1, b: 2 };
    const make = () => ({...one, b: '{...one}', c: 3 });
    for (let round = 0; round < 100; round++) make();`);
  const report = 'JSON.stringify([make(), %HaveSameMap(make(), make())])';
  const output = execFileSync(process.execPath, ['--allow-natives-syntax', '--print', program + report]);
  expect(JSON.parse(String(output))).toEqual([{ a: 1, b: '{...one}', c: 3 }, true]);
});

test("the reader's fingerprint follows its code, and not its comments", async () => {
  const of = (code: string) => readerFingerprint([scratchFile('reader.ts', code)]);
  const first = await of('export const limit = 1;');
  expect(await of('/** Why. */ export const limit: number = 1;')).toBe(first);
  expect(await of('export const limit = 2;')).not.toBe(first);
});
