import fs from 'node:fs';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../test/support/scratch.ts';
import { readConfigFile } from './config-file.ts';

function write(name, content) {
  const file = path.join(scratchFolder(), name);
  fs.writeFileSync(file, content);
  return file;
}

const json = '{\r\n"name": "bücher", "seeds": "example.org", "maxPages": 5\r\n}';

test.each([
  ['plain.json', json],
  ['with-bom.JSON', `\ufeff${json}`],
  ['utf-16.json', Buffer.from(`\ufeff${json}`, 'utf16le')],
  ['module.js', `export default ${json}`],
  ['common.cjs', `module.exports = ${json}`],
  [
    'typed.ts',
    `import { defineConfig, type Config } from 'crawlfleet'; export default defineConfig(${json} as Config)`,
  ],
])('reads %s', async (name, content) => {
  expect(await readConfigFile(write(name, content))).toEqual({
    name: 'bücher',
    seeds: ['example.org'],
    settings: { maxPages: 5 },
  });
});

test.each([
  ['a.json', '{"maxPage": 1}', 'a.json: maxPage: There is no such setting. Did you mean maxPages?'],
  ['a.json', '{"seed": "a"}', 'a.json: seed: There is no such setting. Did you mean seeds?'],
  ['a.json', '{"delay": 5}', 'a.json: delay: 5 needs a unit'],
  ['a.json', '{"name": "../x"}', 'a.json: name: A name has'],
  ['a.json', '{"seeds": [1]}', 'a.json: seeds: Give a URL'],
  ['a.json', '{"seeds": ["ftp://example.org"]}', 'a.json: seeds: Seed 1, "ftp://example.org", is not usable.'],
  ['a.json', '{"delay": 0,}', 'a.json is not valid JSON'],
  ['a.json', Buffer.from('{"name": "bücher"}', 'latin1'), 'not valid for encoding utf-8'],
  ['a.json', '[]', 'a.json must give one object'],
  ['a.js', 'export const delay = 0', 'a.js has no default export'],
  ['a.js', 'export default () => ({})', 'a.js must give one object'],
  ['a.ts', '\nexport default {,}', /a\.ts cannot be loaded: .*line 2/],
])('refuses %s holding %s, and names the file', async (name, content, message) => {
  await expect(readConfigFile(write(name, content))).rejects.toThrow(message);
});

test('looks for a path beside the file', async () => {
  const file = write('a.json', '{"ca": "office.pem"}');
  const beside = path.join(path.dirname(file), 'office.pem');
  await expect(readConfigFile(file)).rejects.toThrow(beside);
  fs.writeFileSync(beside, rootCertificates[0]);
  expect((await readConfigFile(file)).settings).toEqual({ ca: beside });
});
