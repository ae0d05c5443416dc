import { expect, test } from 'vitest';
import { doublesSegments, hasRepeatingQuery } from './growing-urls.ts';

const via = (start: string, target: string) => start + encodeURIComponent(target);

test.each([
  [via('/in?next=', via('/join?next=', '/in?next=/')), true],
  [via('/a?to=', via('/b?back=', via('/c?next=', '/d?from=/'))), true],
  ['/a?l=en&to=/a?l=en&to=/a?l=en&to=/a?l=en', true],
  ['/a?q=b%25252520c', true],
  ['/a?b=1&amp;amp;amp;c=2', true],
  ['/a?amp%3Bamp%3Bamp%3Bc=2', true],
  [via('/sso?redirect_uri=', via('/in?next=', '/search?q=a%20b')), false],
  ['/compare?a=/p%3Fid%3D1&b=/p%3Fid%3D2&c=/p%3Fid%3D3', false],
  ['/a?b=1&amp;c=2&amp;d=3&amp;e=what???', false],
])('whether the query of %s repeats itself: %s', (path, repeats) => {
  expect(hasRepeatingQuery(`http://example.org${path}`)).toBe(repeats);
});

test.each([
  ['/a/news/', '/a/news/news/', true],
  ['/docs/page', '/docs/docs/page', true],
  ['/a/b/c', '/a/b/a/b/c', true],
  ['/a/news/', '/a/news/shop/', false],
  ['/p/12', '/p/1212', false],
])('whether %s is doubled in %s: %s', (path, longer, doubles) => {
  expect(doublesSegments(path, longer)).toBe(doubles);
});
