import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { mergeCredentials } from '@crawlfleet/url';
import { expect, test } from 'vitest';
import { HostCookies } from './cookies.ts';
import { crawlHeadersOf, requestHeadersOf } from './request-headers.ts';

const crawl = crawlHeadersOf({ ...DEFAULT_SETTINGS, header: ['X-Key: k'], cookie: ['id=1'] });

function secretsFor(url: string, seedOrigins: string[], cookies: HostCookies | null = null) {
  return Object.fromEntries(requestHeadersOf({ seedOrigins, cookies, validators: null }, new URL(url), crawl).secret);
}

test.each([
  ['https://a.test', 'https://a.test/x', true],
  ['https://a.test', 'http://a.test/', false],
  ['https://a.test', 'http://a.test:443/', false],
  ['https://a.test', 'https://a.test:8443/', false],
  ['https://a.test:8443', 'https://a.test/', false],
  ['http://a.test', 'http://a.test/', true],
  ['http://a.test', 'https://a.test/', true],
  ['http://[::1]:8080', 'https://[::1]:8443/', false],
  ['http://[::1]:8080', 'https://[::1]:8080/', true],
  ['http://a.test:8080', 'https://a.test/', true],
  ['http://a.test', 'https://a.test:8443/', false],
  ['http://a.test', 'http://a.test:8080/', false],
  ['http://a.test', 'https://www.a.test/', false],
])('the credentials of a seed at %s go to %s: %s', (origin, url, isSent) => {
  expect(secretsFor(url, [origin])).toEqual(isSent ? { 'X-Key': 'k', Cookie: 'id=1' } : {});
});

test('guards the renewed value of a given cookie like the first', () => {
  const cookies = new HostCookies(null);
  cookies.store(['id=2', 'theme=dark'], new URL('https://a.test/'));
  expect(secretsFor('https://a.test/', ['https://a.test'], cookies).Cookie).toBe('id=2; theme=dark');
  expect(secretsFor('http://a.test/', ['https://a.test'], cookies)).toEqual({ Cookie: 'theme=dark' });
});

test.each([
  ['http://a.test/ann/2/x', 'ann:n@w'],
  ['https://a.test/ann', 'ann:n@w'],
  ['http://a.test/bob/', 'bob:b'],
  ['http://a.test/other', 'ann:n@w'],
  ['http://a.test:81/ann/', ''],
])('of several users at one origin, %s gets "%s"', (url, sent) => {
  const first = mergeCredentials([], ['http://ann:old@a.test/ann/1/', 'http://bob:b@a.test/bob/index.html']);
  const credentials = mergeCredentials(first, ['http://ann:n%40w@a.test/ann/2?q']);
  expect(credentials).toEqual(['http://ann:n%40w@a.test/ann/', 'http://bob:b@a.test/bob/']);
  expect(atob(secretsFor(url, ['http://a.test', ...credentials]).Authorization?.slice(6) ?? '')).toBe(sent);
});
