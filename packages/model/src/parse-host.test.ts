import { expect, test } from 'vitest';
import { parseHost } from './parse-host.ts';
import { parseSettings } from './settings-input.ts';

test.each([
  ['Example.org', 'example.org'],
  ['https://me:123@example.org/a:1', 'example.org'],
  ['::1', '[::1]'],
  ['2001:db8::80', '[2001:db8::80]'],
])('%s names a host', (typed, host) => {
  expect(parseHost(typed)).toBe(host);
});

test.each([
  ['example.org:80', 'example.org'],
  ['https://me:secret@example.org:8443/a', 'example.org'],
  ['[::1]:8080', '[::1]'],
])('the port of %s is refused, in a setting too', (typed, host) => {
  expect(() => parseHost(typed)).toThrow(`write ${host}.`);
  for (const settings of [{ insecure: [typed] }, { ignoreRobots: [typed] }, { encoding: [`${typed}=gbk`] }])
    expect(() => parseSettings(settings)).toThrow(`write ${host}.`);
});
