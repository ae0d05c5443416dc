import { expect, test } from 'vitest';
import { areOneSite, type Sample } from './aliases.ts';

const [BARE, WWW] = ['http://example.org', 'https://www.example.org'];
const at = (origin: string, more = {}): Sample => ({
  url: `${origin}/a`,
  state: 'done',
  kind: null,
  rendered: false,
  title: 'A',
  digest: origin,
  textHash: origin,
  links: [`${origin}/b`],
  ...more,
});

test.each([
  ['equal bytes', { digest: 'x' }, { digest: 'x' }, true],
  ['equal shells that render differently', { digest: 'x', rendered: true }, { digest: 'x', rendered: true }, false],
  ['equal text', { textHash: 'x' }, { textHash: 'x' }, true],
  ['equal text and other links', { textHash: 'x' }, { textHash: 'x', links: [`${WWW}/c`] }, false],
  ['one canonical', { canonical: `${BARE}/a` }, { canonical: `${BARE}/a` }, true],
  ['one canonical and two titles', { canonical: `${BARE}/a` }, { canonical: `${BARE}/a`, title: 'B' }, false],
  ['the home page as canonical', { canonical: `${BARE}/` }, { canonical: `${BARE}/` }, false],
  ['their own canonicals', { canonical: `${BARE}/a` }, { canonical: `${WWW}/a` }, false],
  ['a failure', { digest: 'x' }, { digest: 'x', state: 'failed' }, false],
])('two origins with %s', (_, bare, www, expected) => {
  expect(areOneSite([[at(BARE, bare), at(WWW, www)]])).toBe(expected);
});

test('nothing is proved until every sample has answered', () => {
  const same = { digest: 'x' };
  expect(areOneSite([])).toBeNull();
  expect(
    areOneSite([
      [at(BARE, same), at(WWW, same)],
      [at(BARE), undefined],
    ]),
  ).toBeNull();
});
