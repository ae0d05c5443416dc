import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasRepeatingPath, hostOf, originOf, parseSeed, resolveLocation, resolveUrl, withoutPassword } from './url.ts';

const base = new URL('http://a.test/d/p?x');
const outcome = (result) => (typeof result === 'string' ? result : result.code);

describe('resolveUrl', () => {
  test.each([
    ['drops the fragment', 'q#top', 'http://a.test/d/q'],
    ['drops a fragment of any length', `q#${'x'.repeat(50_000)}`, 'http://a.test/d/q'],
    ['lowers the host and drops a default port', 'HTTPS://B.TEST:443', 'https://b.test/'],
    ['writes an IDN as punycode', '//bücher.example', 'http://xn--bcher-kva.example/'],
    ['decodes unreserved escapes and raises the rest', '/%7e%41%e4%b8%ad%2f', 'http://a.test/~A%E4%B8%AD%2F'],
    ['keeps escapes that mean something', '/a%23b%252F%E9?%26=%3D', 'http://a.test/a%23b%252F%E9?%26=%3D'],
    ['keeps a stray percent sign', '/100%', 'http://a.test/100%'],
    ['never spells a new escape', '/%%34%31', 'http://a.test/%%341'],
    ['keeps the order and form of a query', '/?/x&b&a=&&', 'http://a.test/?/x&b&a=&&'],
    ['keeps an empty query', '/?', 'http://a.test/?'],
    ['reads whitespace and backslashes as a browser does', '\n \\x\\p\tq ', 'http://a.test/x/pq'],
    ['resolves dot segments after a hidden folder', 'http://a.test/a/.b/../.c/./d', 'http://a.test/a/.c/d'],
    ['writes an address in one way', 'http://0x7f.1/', 'http://127.0.0.1/'],
    ['refuses a missing host', 'http://', 'not_a_url'],
    ['refuses other schemes', 'mailto:a@b.test', 'not_http'],
    ['refuses a huge data URL for its scheme', `data:,${'x'.repeat(50_000)}`, 'not_http'],
    ['takes 8,192 bytes', `/${'x'.repeat(8178)}`, `http://a.test/${'x'.repeat(8178)}`],
    ['refuses 8,193 bytes', `/${'x'.repeat(8179)}`, 'url_too_long'],
    ['takes a label of 63', `//${'x'.repeat(63)}.test`, `http://${'x'.repeat(63)}.test/`],
    ['refuses a label of 64', `//${'x'.repeat(64)}.test`, 'host_too_long'],
    ['refuses a host of 254', `//${'x.'.repeat(125)}test`, 'host_too_long'],
  ])('%s', (_, reference, expected) => expect(outcome(resolveUrl(reference, base))).toBe(expected));

  test.each([
    ['GBK', '/中?q=中#中', '/%E4%B8%AD?q=%D6%D0'],
    ['GBK', '/?q=中\n文 ', '/?q=%D6%D0%CE%C4'],
    ['GBK', '/#?中', '/'],
    ['windows-1252', '/?€中', '/?%80%26%2320013%3B'],
    ['Shift_JIS', '/?表', '/?%95\\'],
    ['UTF-16LE', '/?中', '/?%E4%B8%AD'],
    ['UTF-32BE', '/?中', '/?%E4%B8%AD'],
  ])('encodes the query of a %s page: %j', (charset, reference, path) => {
    expect(resolveUrl(reference, base, { charset })).toBe(`http://a.test${path}`);
  });

  test.each([
    ['/?b=1&utm_source=x&sid&a=2', '/?b=1&a=2'],
    ['/?sid=1', '/'],
    ['/?side=sid', '/?side=sid'],
    ['/?来源=1&a', '/?a'],
  ])('strips named parameters from %s', (reference, path) => {
    expect(resolveUrl(reference, base, { stripParam: ['utm_*', 'sid', '来源'] })).toBe(`http://a.test${path}`);
  });

  test('drops userinfo, of the link and of its base', () => {
    const seed = new URL('http://u:p@a.test/');
    expect([resolveUrl('/x', seed), resolveUrl('//v:a@b@b.test/@c', seed)]).toEqual([
      'http://a.test/x',
      'http://b.test/@c',
    ]);
  });

  test('gives ASCII that is its own normal form, and that a URL parser leaves alone', () => {
    const pieces = [
      ..."%%//..\\?#@:&= \t'^|[2e4a1中é".split(''),
      '%2e',
      '%34',
      '%25',
      '%7e',
      '%e9',
      '/..',
      '/.b',
      'sid',
      '\ud800',
    ];
    const tail = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: 'max' });
    const start = fc.constantFrom('', '/', '?', '//', 'https://b.test/');
    const charsets = fc.constantFrom('UTF-8', 'GBK', 'ISO-2022-JP', 'windows-1252');
    const property = fc.property(start, tail, charsets, (head, rest, charset) => {
      const options = { charset, stripParam: ['sid'] };
      const url = resolveUrl(head + rest.join(''), base, options);
      if (typeof url !== 'string') return;
      expect(url).toMatch(/^[!-~]+$/);
      expect(resolveUrl(url, undefined, options)).toBe(url);
      expect(new URL(url)).toMatchObject({ href: url, hostname: hostOf(url), origin: originOf(url) });
    });
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });
});

test.each([
  [Buffer.from('/中?中').toString('latin1'), 'http://a.test/%E4%B8%AD?%E4%B8%AD'],
  [Buffer.from('//bücher.example').toString('latin1'), 'http://xn--bcher-kva.example/'],
  ['caf\xe9', 'http://a.test/d/caf%E9'],
  ['', 'not_a_url'],
  ['ftp://a.test/', 'not_http'],
])('resolveLocation reads the bytes of %j', (header, expected) => {
  expect(outcome(resolveLocation(header, base.href))).toBe(expected);
});

describe('parseSeed', () => {
  test.each([
    [' example.org ', 'http://example.org/'],
    ['example.org:8080/a b', 'http://example.org:8080/a%20b'],
    ['example.org/?to=http://b.test', 'http://example.org/?to=http://b.test'],
    ['//example.org', 'http://example.org/'],
    ['localhost', 'http://localhost/'],
    ['localhost:3000', 'http://localhost:3000/'],
    ['127.0.0.1:81/x', 'http://127.0.0.1:81/x'],
    ['[::1]:81', 'http://[::1]:81/'],
    ['例子.中国', 'http://xn--fsqu00a.xn--fiqs8s/'],
    ['http://wiki', 'http://wiki/'],
    ['https://u:p@example.org', 'https://example.org/'],
    ['ftp://example.org', 'not_http'],
    ['tel:12345', 'not_http'],
  ])('reads %j', (text, expected) => expect(outcome(parseSeed(text))).toBe(expected));

  test.each([
    '',
    'url',
    'not a url',
    '42',
    '1.5',
    '12:30',
    'e.g.',
    '/etc/hosts',
    './seeds.txt',
    'me@example.org',
    'http//example.org',
    'a.test,b.test',
    'http://a..test',
    'http://a.test/ http://b.test/',
  ])('refuses %j', (text) => expect(outcome(parseSeed(text))).toBe('not_a_url'));
});

test.each([
  ['http://a.test/x:1@y', 'a.test', 'http://a.test'],
  ['https://u:p@a.test:8443/', 'a.test', 'https://a.test:8443'],
  ['http://[::1]/', '[::1]', 'http://[::1]'],
  ['http://[::1]:81/', '[::1]', 'http://[::1]:81'],
  ['http://a/', 'a', 'http://a'],
])('finds the host and origin of %s', (url, host, origin) => {
  expect([hostOf(url), originOf(url)]).toEqual([host, origin]);
});

test.each([
  ['postgres://me:se@cret@db:5432/x', 'postgres://me:***@db:5432/x'],
  ['redis://:secret@cache', 'redis://:***@cache'],
  ['postgres://me:se/cr#et@db/x', 'postgres://me:***@db/x'],
  ['me:secret@db', 'me:***@db'],
  ['postgres://db/x?password=secret&a=1', 'postgres://db/x?password=***&a=1'],
  ['http://a.test:81/@me', 'http://a.test:81/@me'],
])('masks the password of %s', (url, shown) => expect(withoutPassword(url)).toBe(shown));

test.each([
  ['/loop/loop/loop/loop/', true],
  ['/x/a/b/c/a/b/c/a/b/c/a', true],
  ['/1'.repeat(9), true],
  ['/'.repeat(10), true],
  ['/1/1/1', false],
  ['/en/docs/en', false],
  ['/tiles/0/0/0/0/0', false],
  ['/p?/a/a/a/a/a', false],
])('hasRepeatingPath(%s) is %s', (path, expected) => expect(hasRepeatingPath(`http://a.test${path}`)).toBe(expected));
