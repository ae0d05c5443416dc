import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { describe, expect, test } from 'vitest';
import { budgetChange } from './budget.ts';
import { pathsThrough, setLinks } from './discoveries.ts';
import { fateOf } from './fate.ts';

const at = (path: string) => `http://site.localhost/${path}`;
const URL_FACTS = {
  id: 1,
  host: 'site.localhost',
  kind: 'page',
  depth: 2,
  depths: null,
  nesting: null,
  referrerId: 9,
  hops: 0,
  viaTrap: null,
  page: null,
};
const PARSED = { title: 'A', links: [at('b')], sitemaps: [], feeds: [], assets: [], digest: 'd1', textHash: 't1' };

/** The fate of a page at depth 2 that answers 200, but for these differences. */
function decide({ url = {}, outcome = {}, parsed = {}, result = {}, round = 0 } = {}) {
  const known = { ...URL_FACTS, ...url };
  const fetched = {
    urlId: 1,
    url: at('a'),
    kind: 'page',
    state: 'done',
    attempts: 1,
    revisit: false,
    answer: { status: 200 },
    span: { offset: 0, length: 9 },
    ...outcome,
  };
  const read = ['done', 'reparse'].includes(fetched.state) ? { ...PARSED, ...parsed } : null;
  const fate = fateOf(
    known,
    { outcome: fetched, segmentId: 5, parsed: read, readWith: 'r', ...result },
    { round, settings: DEFAULT_SETTINGS },
  );
  const links = fate.found?.flatMap(({ urls, depth }) => urls.map((each) => [each, depth]));
  return { ...fate, links, budget: budgetChange(fetched, known.page, fate.page) };
}

const good = decide().page;
const failing = (status: number) => ({
  state: 'failed',
  answer: { status },
  problem: { code: `http_${status}`, message: '' },
});
const redirect = { state: 'redirected', answer: { status: 302, location: at('b') } };

describe('a first visit', () => {
  test('keeps its place in the budget, and its links lie one deeper', () => {
    expect(decide()).toMatchObject({ is: 'settled', page: { state: 'done' }, links: [[at('b'), 3]], budget: 0 });
  });

  test('that redirects has its target at its own depth, up to the twentieth in a row', () => {
    expect(decide({ outcome: redirect })).toMatchObject({ links: [[at('b'), 2]], budget: 0 });
    expect(decide({ outcome: redirect, url: { hops: 20 } })).toMatchObject({
      page: { code: 'too_many_redirects' },
      links: [],
    });
  });

  test.each([
    ['a script redirects', { parsed: { redirect: { url: at('b'), by: 'script' } } }, { page: { state: 'redirected' } }],
    ['it is a challenge', { parsed: { challenge: { code: 'bot_challenge' } } }, { page: { state: 'blocked' } }],
    ['its bytes are lost', { result: { parsed: 'missing' } }, { is: 'again', page: null }],
    [
      'it reloads with a cookie',
      { parsed: { reloads: true }, outcome: { answer: { setCookie: true } } },
      { is: 'again' },
    ],
  ])('gives its place in the budget back if %s', (_, facts, fate) => {
    expect(decide(facts)).toMatchObject({ ...fate, budget: -1 });
  });

  test('to a sitemap index that is nested too deeply says that its sitemaps were not read', () => {
    const index = (hops: number) =>
      decide({
        url: { kind: 'sitemap', hops },
        outcome: { kind: 'sitemap' },
        parsed: { isSitemapIndex: true, links: [], sitemaps: [at('b')] },
      });
    expect(index(4)).toMatchObject({ page: { state: 'done' }, links: [[at('b'), 2]] });
    expect(index(5)).toMatchObject({ page: { state: 'failed', code: 'too_many_sitemap_levels' }, links: [] });
  });

  test('to a sitemap that was only guessed is no failure', () => {
    const outcome = { ...failing(404), kind: 'sitemap' };
    expect(decide({ url: { kind: 'sitemap', referrerId: null }, outcome }).page).toMatchObject({ state: 'skipped' });
    expect(decide({ url: { kind: 'sitemap' }, outcome }).page).toMatchObject({ state: 'failed' });
  });
});

test.each([
  ['the same text', {}, { digest: 'd2' }, { change: 'unchanged', digest: 'd2' }, 0],
  ['other text', {}, { digest: 'd2', textHash: 't2' }, { change: 'changed' }, 0],
  ['other fields', {}, { digest: 'd2', fields: { price: ['2'] } }, { change: 'changed' }, 0],
  ['a 304', { state: 'unmodified' }, {}, { change: 'unchanged', title: 'A' }, 0],
  ['a 404', failing(404), {}, { change: 'gone', state: 'failed' }, -1],
  ['a 500', failing(500), {}, { change: 'unreachable', title: 'A', state: 'done', code: 'http_500' }, 0],
  ['a redirect', redirect, {}, { change: 'changed', state: 'redirected' }, -1],
  [
    'the same bytes, now read as a redirect',
    {},
    { redirect: { url: at('b'), by: 'script' } },
    { change: 'unchanged' },
    -1,
  ],
])('a revisit that finds %s', (_, outcome, parsed, page, budget) => {
  expect(decide({ url: { page: good }, outcome: { revisit: true, ...outcome }, parsed, round: 1 })).toMatchObject({
    page,
    budget,
  });
});

test('a reparse changes only a row that still has those bytes', () => {
  const reparse = (result = {}) =>
    decide({ url: { page: good }, outcome: { state: 'reparse' }, parsed: { title: 'B' }, result });
  expect(reparse()).toMatchObject({ is: 'reread', page: { title: 'B', status: 200 }, budget: 0 });
  expect(reparse({ segmentId: 4 })).toMatchObject({ is: 'superseded', page: { title: 'A' } });
  expect(reparse({ parsed: 'missing' })).toMatchObject({ is: 'lost', page: { title: 'A' } });
});

test.each([
  ['a page', { parsed: { links: [at('b'), at('c')], assets: [at('d')] } }],
  ['a redirect', { outcome: redirect }],
  ['a page that redirects', { parsed: { links: [at('c'), at('b')], redirect: { url: at('b'), by: 'script' } } }],
  ['a sitemap index', { parsed: { links: [], sitemaps: [at('b')], isSitemapIndex: true } }],
])('the stored links of %s give the depths that its reading gave', (_, facts) => {
  const { page, found, links } = decide(facts);
  const urls = links.map(([url]) => url);
  setLinks(page, found, (url) => urls.indexOf(url));
  expect(pathsThrough(URL_FACTS, page).flatMap(({ ids, depth }) => ids.map((id) => [urls[id], depth]))).toEqual(links);
});
