import { expect, test } from 'vitest';
import { parseSettings, showSettings } from './settings-input.ts';
import { DEFAULT_SETTINGS } from './settings.ts';

test('reads settings as people type them, and only those given', () => {
  expect(
    parseSettings({
      delay: '1.5 S',
      maxSize: '2mb',
      scope: 'Domain',
      maxPages: 'none',
      stripParam: 'sid, utm_*',
      keepBytes: 0,
    }),
  ).toEqual({
    delay: 1500,
    maxSize: 2_000_000,
    scope: 'domain',
    maxPages: null,
    stripParam: ['sid', 'utm_*'],
    keepBytes: 0,
  });
});

test.each([
  { timeout: '30' },
  { maxSize: '1GB' },
  { maxPages: -1 },
  { include: '(' },
  { encoding: 'klingon' },
  { header: 'A: b\r\nC: d' },
  { userAgent: 'a\nb' },
  { allowAddress: '10.0.0.0/99' },
  { proxy: 'socks5://proxy.test' },
  { colour: 'red' },
])('refuses %j, and names the field', (input) => {
  expect(() => parseSettings(input)).toThrow(expect.objectContaining({ field: Object.keys(input)[0] }));
});

test('shows no secret', () => {
  const secrets = parseSettings({
    proxy: 'http://s3cret:s3cret@proxy.test',
    header: 'X-Key: s3cret',
    cookie: 'id=s3cret',
  });
  expect(JSON.stringify(showSettings({ ...DEFAULT_SETTINGS, ...secrets }))).not.toContain('s3cret');
});
