import { expect, test } from 'vitest';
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

test("the reader's fingerprint follows its code, and not its comments", async () => {
  const of = (code: string) => readerFingerprint(scratchFile('reader.ts', code));
  const first = await of('export const limit = 1;');
  expect(await of('/** Why. */ export const limit: number = 1;')).toBe(first);
  expect(await of('export const limit = 2;')).not.toBe(first);
});
