import { expect, onTestFinished, test, vi } from 'vitest';
import { HostCookies } from './cookies.ts';

const at = (path: string) => new URL(path, 'https://www.example.org');

function cookiesFrom(setCookies: string[], path = '/') {
  const cookies = new HostCookies(null);
  cookies.store(setCookies, at(path));
  return cookies;
}

function useClock() {
  vi.useFakeTimers({ now: new Date('2030-01-01T00:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
}

test('sends a cookie under its path only, the longest path first', () => {
  const cookies = cookiesFrom(['site=1; Path=/', 'docs=2; Path=/docs']);
  expect(cookies.pairsFor(at('/docs/a'))).toEqual(['docs=2', 'site=1']);
  expect(cookies.pairsFor(at('/docsets'))).toEqual(['site=1']);
});

test("gives a cookie without a valid path its page's folder", () => {
  const cookies = cookiesFrom(['a=1', 'b=2; Path=relative'], '/shop/cart');
  expect(cookies.pairsFor(at('/shop/pay'))).toEqual(['a=1', 'b=2']);
  expect(cookies.pairsFor(at('/'))).toEqual([]);
});

test('sends a Secure cookie over HTTPS only', () => {
  const cookies = cookiesFrom(['a=1; Secure', 'b=2']);
  expect(cookies.pairsFor(at('/'))).toEqual(['a=1', 'b=2']);
  expect(cookies.pairsFor(at('http://www.example.org/'))).toEqual(['b=2']);
});

test.each([
  ...['localhost:8080', 'app.localhost', 'localhost.', '127.0.0.1', '127.9.8.7', '[::1]'].map((host) => [host, true]),
  ...['localhost.example.org', 'notlocalhost', '127.0.0.1.example.org', '10.0.0.1', '[::2]'].map((host) => [
    host,
    false,
  ]),
])('trusts http://%s with a Secure cookie: %s', (host, isTrusted) => {
  const cookies = new HostCookies(null);
  const url = at(`http://${host}/`);
  cookies.store(['a=1; Secure'], url);
  expect([cookies.pairsFor(url).length, cookies.setCookiesFor(url).length]).toEqual([+isTrusted, +isTrusted]);
});

test('gives a browser the cookies of every path, with their attributes and the time that is left', () => {
  useClock();
  const full = 'a=1; Path=/app; Domain=example.org; Max-Age=60; SameSite=strict; Secure';
  const cookies = cookiesFrom([full, 'b=2', 'token; Path=/', 'latin=\xfc; Path=/'], '/x;Secure/page');
  vi.advanceTimersByTime(10_000);
  expect(cookies.setCookiesFor(at('/'))).toEqual(['token; Path=/', full.replace('60', '50')]);
  expect(cookies.setCookiesFor(at('/x;Secure/other'))).toContain('b=2');
});

test('takes a Domain that covers the host, and no other', () => {
  const domains = ['www.example.org', '.Example.ORG', 'ample.org', 'shop.example.org', 'example.com'];
  const cookies = cookiesFrom(domains.map((domain, index) => `c${index}=1; Domain=${domain}`));
  expect(cookies.pairsFor(at('/'))).toEqual(['c0=1', 'c1=1']);
});

test('replaces a cookie of the same name and path, and deletes one that comes expired', () => {
  const cookies = cookiesFrom(['a=1', 'a=2; Path=/x', 'b=1', 'c=1']);
  cookies.store(['a=3', 'b=; Max-Age=0', 'c=; Expires=Thu, 01 Jan 1970 00:00:00 GMT'], at('/'));
  expect(cookies.pairsFor(at('/x'))).toEqual(['a=2', 'a=3']);
});

test('lets cookies expire, by Max-Age rather than Expires', () => {
  useClock();
  const expires = 'Expires=Tue, 01 Jan 2030 00:02:00 GMT';
  const cookies = cookiesFrom([`age=1; Max-Age=60; ${expires}`, `date=1; ${expires}`]);
  expect(cookies.pairsFor(at('/'))).toEqual(['age=1', 'date=1']);
  vi.advanceTimersByTime(60_000);
  expect(cookies.pairsFor(at('/'))).toEqual(['date=1']);
  vi.advanceTimersByTime(60_000);
  expect(cookies.serialize()).toBeNull();
});

test('reports a change only when a later request may differ', () => {
  const cookies = new HostCookies(null);
  const headers = ['a=1; Max-Age=60', 'a=1; Max-Age=600', 'b=; Max-Age=0', 'a=2', 'a=; Max-Age=0'];
  expect(headers.map((header) => cookies.store([header], at('/')))).toEqual([true, false, false, true, true]);
});

test('writes and reads the stored format', () => {
  useClock();
  const stored = '[{"pair":"a=1","name":"a","path":"/x","secure":true,"httpOnly":false,"expires":1893456060000}]';
  expect(cookiesFrom(['a=1; Path=/x; Secure; Max-Age=60']).serialize()).toBe(stored.replace('}', ',"given":""}'));
  expect(new HostCookies(cookiesFrom(['a=1; Path=/x; Secure']).serialize()).pairsFor(at('/x'))).toEqual(['a=1']);
});

test('keeps a cookie without a name, and ignores one with a control character or over 4,096 bytes', () => {
  const largest = `a=${'x'.repeat(4095)}`;
  const cookies = cookiesFrom(['token', 'b=1\r\nHost: other', 'c=\0', largest, `d=${'x'.repeat(4096)}`]);
  expect(cookies.pairsFor(at('/'))).toEqual(['token', largest]);
});

test('drops the least recently set cookies past 50, or past 16 KiB in all', () => {
  const pairs = (count: number, value: string) => Array.from({ length: count }, (_, index) => `c${index}=${value}`);
  const many = cookiesFrom(pairs(50, '1'));
  many.store(['c0=1', 'new=1'], at('/'));
  expect(many.pairsFor(at('/'))).toEqual([...pairs(50, '1').slice(2), 'c0=1', 'new=1']);
  const large = pairs(6, 'x'.repeat(4000));
  expect(cookiesFrom(large).pairsFor(at('/'))).toEqual(large.slice(2));
});

test("a cookie whose Domain is not known gives way to its domain's", () => {
  const stored = { pair: 'a=1', name: 'a', path: '/', secure: false, expires: null, given: '', mayBeShared: true };
  const [cookies, url] = [new HostCookies(JSON.stringify([stored])), new URL('http://www.example.org/')];
  cookies.store(['a=2; Domain=example.org'], url);
  expect(cookies.pairsFor(url)).toEqual(['a=2']);
});
