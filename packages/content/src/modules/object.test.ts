import { expect, test } from 'vitest';
import { bundleModule, importBundle } from '../modules.ts';

/** As Node runs it: the test runner would rewrite the functions' text. */
async function copied(source: string) {
  const { default: plugin } = await importBundle({ file: 'program', code: source, digest: '' });
  return (await importBundle(await bundleModule(plugin as object))).default as Record<
    'extract' | 'links',
    (page?: string) => unknown
  >;
}

test('copies methods, arrows and values, which may use globals and each other', async () => {
  const plugin = await copied(`import { URL } from 'node:url';
    const page = 'hidden by the parameter', constructor = 1;
    export default {
      unit: { sign: '€' }, digits: /\\d+/, twice: (n) => n * 2,
      async extract(page) { return [new URL(page).host, this.twice(Number(page.match(this.digits))), this.unit.sign, undefined]; },
      links: function () { return { constructor: true }; },
    };`);
  expect(await plugin.extract('http://a.test/21')).toEqual(['a.test', 42, '€', undefined]);
  expect(plugin.links()).toEqual({ constructor: true });
});

test.each([
  ['const rate = 2; export default { extract: () => typeof rate }', /`extract` uses rate from/],
  ['let count = 0; export default { extract() { count++; } }', /uses count from/],
  ['const größe = 1; export default { extract: () => ({ größe }) }', /uses größe from/],
  ["const URL = 'http://a.test'; export default { extract: () => `${URL}/a` }", /uses URL from/],
  ['export default ((escape) => ({ extract: () => escape("a b") }))(String)', /uses escape from/],
  ["import { parse as Date } from 'node:path'; export default { extract: () => Date('a') }", /uses Date from/],
  ['export default { extract: () => globalThis.rate }', /uses globalThis from/],
  ['export default { extract: () => import.meta.url }', /uses import.meta from/],
  ['export default (function () { return { extract: () => this?.rate }; }).call({ rate: 2 })', /uses this from/],
  ['export default { extract: function () {}.bind(null) }', /bound function/],
  ['export default { seen: new Set() }', /`seen` is not/],
  ['export default { get now() { return Date.now(); } }', /getter/],
  ['export default new (class { extract() {} })()', /instance of a class/],
])('refuses %s', async (source, message) => {
  await expect(copied(source)).rejects.toThrow(message);
});

test('a hook that changes the object throws, since the program would never see the change', async () => {
  const plugin = await copied(
    'export default { all: [], n: 0, extract() { this.all.push(1); }, links() { this.n++; } }',
  );
  expect(() => plugin.extract()).toThrow(TypeError);
  expect(() => plugin.links()).toThrow(TypeError);
});
