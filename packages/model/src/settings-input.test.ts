import { expect, test } from 'vitest';
import { settingReachingPrivate, settingsAffecting } from './settings-effects.ts';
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
  { proxy: 'ftp://proxy.test' },
  { proxy: ['none', 'proxy.test'] },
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

test.each([
  ['maxPage', 'There is no such setting. Did you mean maxPages?'],
  ['max-depth', 'There is no such setting. Did you mean maxDepth?'],
  ['USER_AGENT', 'There is no such setting. Did you mean userAgent?'],
  ['zzzzzz', 'There is no such setting.'],
])('answers the unknown key %s with the nearest, if one is near', (field, message) => {
  expect(() => parseSettings({ [field]: 1 })).toThrow(expect.objectContaining({ code: 'bad_setting', field, message }));
});

test('reads back the defaults that it shows', () => {
  expect(parseSettings(showSettings(DEFAULT_SETTINGS))).toEqual(DEFAULT_SETTINGS);
});

test('a setting can affect several things', () => {
  expect(settingsAffecting('admission')).toContain('stripParam');
  expect(settingsAffecting('reading')).toContain('stripParam');
  expect(settingsAffecting('budget')).not.toContain('stripParam');
});

test.each([
  [{ allowPrivate: false, allowAddress: [], proxy: null, header: 'A: b' }, undefined],
  [{ allowPrivate: true }, 'allowPrivate'],
  [{ allowAddress: '10.0.0.0/8' }, 'allowAddress'],
  [{ proxy: 'proxy.test' }, 'proxy'],
  [{ proxy: ['one.test', 'two.test'] }, 'proxy'],
  [{ proxy: ['none'] }, undefined],
])('tells whether %j reaches private addresses', (input, name) => {
  expect(settingReachingPrivate(parseSettings(input))).toBe(name);
});
