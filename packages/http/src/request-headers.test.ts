import { DEFAULT_SETTINGS } from '@crawlfleet/model';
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
  ['http://[::1]:8080', 'https://[::1]:8443/', true],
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
