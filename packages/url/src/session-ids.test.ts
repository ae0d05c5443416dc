import { expect, test } from 'vitest';
import { sessionIdRemover, withoutSessionId } from './session-ids.ts';

const SITE = 'http://example.org';
const ID = '9f86d081884c7d659a2feaa0c55ad015';

test.each([
  [`/a;jsessionid=${ID}.node2?b=1`, '/a?b=1'],
  [`/a;JSESSIONID=${ID}/b`, '/a/b'],
  [`/a?PHPSESSID=${ID}`, '/a'],
  [`/a?PHPSESSID=${ID}&b=1`, '/a?b=1'],
  [`/a?b=1&amp;PHPSESSID=${ID}&c`, '/a?b=1&c'],
  ['/a?CFID=1&CFTOKEN=2&b=3', '/a?b=3'],
  ['/(S(lit3py55t21z5v55vlm25s55))/a', '/a'],
  [`/a?sid=${ID}`, `/a?sid=${ID}`],
  ['/jsessionid?q=PHPSESSID=1', '/jsessionid?q=PHPSESSID=1'],
])('%s becomes %s', (path, bare) => {
  expect(withoutSessionId(SITE + path)).toBe(SITE + bare);
});

test('takes `sid` for a session only if the link home has it too', () => {
  const firstOf = (...paths: string[]) => {
    const links = paths.map((path) => `${SITE}${path}?sid=${ID}`);
    return sessionIdRemover(links, `${SITE}/page`)(links[0]!);
  };
  expect(firstOf('/forum', '/faq', '/')).toBe(`${SITE}/forum`);
  expect(firstOf('/story', '/print', '/comments')).toBe(`${SITE}/story?sid=${ID}`);
});
