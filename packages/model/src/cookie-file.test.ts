import { expect, test } from 'vitest';
import { fileCookiesFor, parseCookieFile, readCookieFile } from './cookie-file.ts';

const CLEAN = 'example.org\tTRUE\t/\tFALSE\t0\tid\ta b\n';

test.each([
  ['curl', '# Netscape HTTP Cookie File\n\n.example.org\tTRUE\t/\tFALSE\t0\tid\ta b\n'],
  ['wget', '.example.org:8080\tTRUE\t/\tFALSE\t0\tid\ta b'],
  ['Python on Windows', '\ufeff# Cookies\r\n.Example.org\tTRUE\t/\tFALSE\t\tid\ta b\r\n'],
  ['a terminal', '  .example.org   TRUE  /  FALSE  0  id  a b  \n'],
  ['a browser, with an expired cookie', `${CLEAN}example.org\tTRUE\t/\tFALSE\t1000.5\told\t1\n`],
])('reads the file of %s', (_, text) => {
  expect(parseCookieFile(text)).toBe(CLEAN);
});

test('keeps the mark of an HttpOnly cookie', () => {
  expect(parseCookieFile(`#HttpOnly_.${CLEAN}`)).toBe(`#HttpOnly_${CLEAN}`);
});

test.each([
  ['[{"name":"id"}]', /JSON/],
  ['# Nothing\n', /no cookie/],
  [`${CLEAN}id=s3cret`, /^Line 2 is not a cookie(?!.*s3cret)/],
  ['example.org\tTRUE\t/\tFALSE\t1\tid\t1', /expired/],
])('refuses %j', (text, message) => {
  expect(() => parseCookieFile(text)).toThrow(message);
});

test('gives a host the cookies of its own site alone', () => {
  const domains = ['example.org\tTRUE', 'example.org\tFALSE', 'www.example.org\tFALSE', 'org\tTRUE', 'ample.org\tTRUE'];
  const cookies = readCookieFile(domains.map((start, index) => `${start}\t/\tFALSE\t0\tc${index}`).join('\n'));
  expect(fileCookiesFor('www.example.org', cookies).map(({ name }) => name)).toEqual(['c0', 'c2']);
});
