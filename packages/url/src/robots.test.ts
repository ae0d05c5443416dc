import { expect, test } from 'vitest';
import { parseRobots } from './robots.ts';

const isAllowed = (text: string, path: string) =>
  parseRobots(text, 'crawlfleet').disallows(`http://example.org${path}`) === null;

test.each([
  ['the longest match wins', 'Disallow: /a\nAllow: /a/b', ['/a/b', '/b'], ['/a', '/ab']],
  ['Allow wins a tie', 'Disallow: /a\nAllow: /a', ['/a'], []],
  ['* and $', 'Disallow: /*.pdf$\nDisallow: /*?sid=', ['/a.pdf?x', '/a?id='], ['/d/a.pdf', '/a?sid=1']],
  ['an empty Disallow forbids nothing', 'Disallow:', ['/'], []],
  ['paths keep their case', 'disallow: /A', ['/a'], ['/A']],
  ['escapes of unreserved characters match', 'Disallow: /%7Ejoe\nDisallow: /中', ['/%2Fjoe'], ['/~joe', '/%E4%B8%AD']],
  ['an escaped slash is no slash', 'Disallow: /a%2fb', ['/a/b'], ['/a%2Fb']],
  [
    'odd spaces are spaces',
    '\u200bDisallow:\u00a0/a\u00a0\nDisallow:&nbsp;/b\nDisallow：\u3000/c',
    ['/d'],
    ['/a', '/b', '/c'],
  ],
  ['comments end a line', 'Disallow: /a # not /b\rDisallow: /c', ['/b'], ['/a', '/c']],
])('%s', (_, rules, allowed, forbidden) => {
  expect([...allowed, ...forbidden].filter((path) => isAllowed(`User-agent: *\n${rules}`, path))).toEqual(allowed);
});

test('our own groups are merged, and replace that of *', () => {
  const text =
    'User-agent: *\nDisallow: /\nUser-agent: other\nUser-agent: CRAWLFLEET/1\nDisallow: /a\n\nUser-agent: crawlfleet\nDisallow: /b';
  expect(['/a', '/b', '/c'].filter((path) => isAllowed(text, path))).toEqual(['/c']);
  expect(isAllowed('Disallow: /\nUser-agent: crawlfleet-news\nDisallow: /', '/')).toBe(true);
});

test('reads Crawl-delay and sitemaps', () => {
  const text = 'User-agent: slow\nCrawl-delay: 60\nUser-agent: *\nCrawl-delay: 1.5\nSitemap: http://example.org/s.xml';
  expect(parseRobots(text, 'crawlfleet')).toMatchObject({ crawlDelay: 1500, sitemaps: ['http://example.org/s.xml'] });
});
