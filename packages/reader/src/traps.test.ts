import { createHash } from 'node:crypto';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { Body } from './body.ts';
import { readPage } from './read-page.ts';
import { captureOf } from './test-pages.ts';
import { TrapWatch } from './traps.ts';
import { PageSample } from './traps/page-sample.ts';
import { Trial } from './traps/trial.ts';

const VOCABULARY = 'river market engine garden signal harbour paper winter'.split(' ');
const bytesOf = (seed, outputLength) => createHash('shake256', { outputLength }).update(String(seed)).digest();
const id = (seed) => bytesOf(seed, 8).toString('hex');
const prose = (seed, words) => Array.from(bytesOf(seed, words), (byte) => VOCABULARY[byte % 8]).join(' ');
const MENU = `<nav><a href=/about>About</a> ${prose('menu', 400)}</nav>`;

/** A site is a function from a number to a page. Each page links to the next, unless it names its own links. */
const site =
  (pathOf, titleOf, bodyOf, linksOf = (n) => [pathOf(n + 1)]) =>
  (n) => {
    const links = linksOf(n).map((href) => `<a href="${href}">More</a>`);
    return captureOf(`<title>${titleOf(n)}</title>${MENU}<main>${bodyOf(n)}</main>${links.join('')}`, {
      path: pathOf(n),
    });
  };

/** The traps that are found, up to `wanted` of them. */
function crawl(pageOf, pages, watchers = 1, wanted = Infinity) {
  const watches = Array.from({ length: watchers }, () => new TrapWatch());
  const traps = [];
  for (let n = 0; n < pages && traps.length < wanted; n++) {
    const capture = pageOf(n);
    const page = readPage(new Body(capture, DEFAULT_SETTINGS), 'page', DEFAULT_SETTINGS);
    const trap = watches[bytesOf(`watch${n}`, 1)[0] % watchers].observe(capture, page, DEFAULT_SETTINGS)?.trap;
    if (trap) traps.push({ ...trap, request: n + 1 });
  }
  return traps;
}

const dayOf = (n) => new Date(Date.UTC(2030, 0, 1 + n));
const monthOf = (n) => new Date(Date.UTC(2030, n, 1));
const iso = (date) => date.toISOString().slice(0, 10);
const spelt = (date, language) => date.toLocaleDateString(language, { dateStyle: 'full', timeZone: 'UTC' });
const monthName = (n) => monthOf(n).toLocaleDateString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });
const grid = (n) =>
  Array.from(
    { length: 28 + (n % 4) },
    (_, day) => `<td><a href="/cal/${iso(monthOf(n)).slice(0, 8)}${day + 1}/list">${day + 1}</a>`,
  ).join('');
const calendarIn = (language) =>
  site(
    (n) => `/events/${iso(dayOf(n))}`,
    (n) => spelt(dayOf(n), language),
    (n) => `<h1>${spelt(dayOf(n), language)}</h1>Nothing`,
  );
const nestedPath = (n) => `/${Array.from(n.toString(3), (digit) => ['news', 'shop', 'help'][digit]).join('/')}/`;
const byDay = (n) => `/cal?day=${n}`;
const numberedDays = site(
  byDay,
  () => 'Events',
  (n) => `<h1>Day ${n}</h1>No events.`,
);

afterEach(() => vi.restoreAllMocks());

describe.each([1, 4])('with %i watchers, finds', (watchers) => {
  test.each([
    ['numbered days', numberedDays],
    [
      'numbered titles in a calendar',
      site(
        byDay,
        (n) => `Events ${n}`,
        (n) => `${n - 1} | ${n + 1} Request ${id(n)}`,
      ),
    ],
    [
      'dates that the URL does not show',
      site(
        (n) => `/e?n=${n}`,
        (n) => spelt(dayOf(n), 'en'),
        (n) => `Nothing on ${iso(dayOf(n))}`,
      ),
    ],
    [
      'month grids',
      site(
        (n) => `/cal/${iso(monthOf(n)).slice(0, 7)}`,
        monthName,
        (n) => `${monthName(n - 1)} <table>${grid(n)}</table>`,
      ),
    ],
    ...['en-GB', 'de', 'es', 'ru', 'zh', 'ja'].map((language) => [`a calendar in ${language}`, calendarIn(language)]),
    [
      'a list past its end',
      site(
        (n) => `/list?page=${n}`,
        () => 'List',
        (n) => (n < 30 ? prose(n, 20) : `Page ${n} is empty`),
      ),
    ],
    [
      'a visit ID over five pages',
      site(
        (n) => `/p/${n % 5}?sid=${id(n)}`,
        (n) => `Page ${n % 5}`,
        (n) => prose(n % 5, 30),
        (n) => [`/shop?sid=${id(-n)}`],
      ),
    ],
    [
      'a visit ID and a counter',
      site(
        (n) => `/p;jsessionid=${id(n)}`,
        () => 'Home',
        (n) => `Visitor ${n * 7}`,
      ),
    ],
    [
      'a visit ID under any name',
      site(
        (n) => `/p?z=${id(n)}`,
        () => 'Home',
        () => 'Hello',
        (n) => [`/shop?z=${id(-n)}`],
      ),
    ],
    [
      'a visit ID in the path',
      site(
        (n) => `/s/${id(n)}/home`,
        () => 'Home',
        () => 'Hello',
        (n) => [`/s/${id(-n)}/shop`],
      ),
    ],
    [
      'a list with new tokens in its form and scripts',
      site(
        (n) => `/list?page=${n}`,
        () => 'List',
        (n) =>
          `<input name=csrf_token value=${id(n)}><input name=page value=${n}><script type=application/json>{"page":${n},"requestId":"${id(n)}"}</script><script>report('${id(n)}')</script>`,
      ),
    ],
    [
      'a calendar that links to a sign-in and back',
      site(
        byDay,
        () => 'Events',
        (n) =>
          `<a href="/login?next=${encodeURIComponent(byDay(n))}">In</a><a href="/join?return=${btoa(byDay(n))}">Join</a>`,
      ),
    ],
    [
      'a catch-all page that prints its path',
      site(
        nestedPath,
        (n) => `No ${nestedPath(n)}`,
        (n) => `<img src=logo.png>No ${nestedPath(n)} in the news`,
        () => ['news/', 'shop/', 'help/'],
      ),
    ],
    [
      'a numbered visit',
      site(
        (n) => `/p?visit=${n}`,
        () => 'Home',
        (n) => `Visit ${n}`,
        (n) => [`/shop?visit=${n + 1}`],
      ),
    ],
  ])('%s within 500 requests', (_, pageOf) => {
    expect(crawl(pageOf, watchers === 1 ? 220 : 500, watchers, 1)).not.toEqual([]);
  });
});

test('reports a trap once', () => {
  expect(crawl(numberedDays, 400)).toEqual([
    { pattern: 'example.org/cal?day=*', host: 'example.org', pages: 100, request: 100 },
  ]);
});

test('finds a calendar that runs dry after a full year', () => {
  const traps = crawl(
    site(
      byDay,
      () => 'Events',
      (n) => (n < 365 ? prose(n, 10) : 'None'),
    ),
    1100,
  );
  expect(traps).toHaveLength(1);
  expect(traps[0].request).toBeGreaterThan(365);
});

const byPage = (n) => `/list?page=${n}`;

test.each([
  [
    'an archive in eight words under a long menu',
    site(
      byPage,
      () => 'Archive',
      (n) => prose(n, 12),
    ),
  ],
  [
    'an archive by date',
    site(
      (n) => `/${iso(dayOf(n))}`,
      (n) => spelt(dayOf(n), 'en'),
      (n) => prose(n, 12),
    ),
  ],
  [
    'one reading a day',
    site(
      (n) => `/rate/${iso(dayOf(n))}`,
      () => 'Rate',
      (n) => `${spelt(dayOf(n), 'en')} ${(1 + n / 1e4).toFixed(4)}`,
    ),
  ],
  [
    'a calendar with an event every two months',
    site(
      byDay,
      () => 'Events',
      (n) => (n % 60 ? 'None' : prose(n, 12)),
    ),
  ],
  [
    'products that differ in price',
    site(
      (n) => `/item/${n}`,
      () => 'Shop',
      (n) => `Item ${n} costs ${(n * 0.37).toFixed(2)}`,
    ),
  ],
  [
    'products that differ in their number',
    site(
      (n) => `/item/${n}`,
      () => 'Shop',
      (n) => `SKU ${id(n)}`,
    ),
  ],
  [
    'a chain that differs in its titles',
    site(
      (n) => `/${n}`,
      (n) => `Page ${n}`,
      () => '',
    ),
  ],
  [
    'a chain whose titles echo an ID',
    site(
      (n) => `/${id(n)}`,
      id,
      () => '',
    ),
  ],
  [
    'a gallery',
    site(
      byPage,
      () => 'Photo',
      (n) => `<img src="/photos/${n}.jpg">`,
    ),
  ],
  [
    'lists that differ in their links',
    site(
      byPage,
      () => 'List',
      (n) => `<a href="/item?id=${id(n)}">View</a>`,
    ),
  ],
  [
    'lists of a calendar that differ in their links',
    site(
      byDay,
      () => 'List',
      (n) => `<a href="/post/${iso(dayOf(n))}/${prose(n, 6).replaceAll(' ', '-')}">View</a>`,
    ),
  ],
  [
    'stories under `sid`',
    site(
      (n) => `/story?sid=${id(n)}`,
      () => 'News',
      (n) => prose(n, 8),
    ),
  ],
  [
    'pages that a script fills',
    site(
      byPage,
      () => 'App',
      (n) => `<script>show("${prose(n, 12)}")</script>`,
      () => [],
    ),
  ],
  [
    'each page in three orders',
    site(
      (n) => `/l?page=${Math.floor(n / 3)}&sort=${n % 3}`,
      () => 'List',
      (n) => prose(Math.floor(n / 3), 12),
    ),
  ],
])('never cuts %s', (_, pageOf) => {
  expect(crawl(pageOf, 1000)).toEqual([]);
});

test.each([
  ['a video', (n) => `<video src="/v/${n}.mp4"></video>`],
  ['a source', (n) => `<audio><source src="/a/${n}.ogg"></audio>`],
  ['an object', (n) => `<object data="/d/${n}.pdf"></object>`],
  ['a background', (n) => `<div style="background: url('/i/${n}.jpg')"></div>`],
  ['a form value', (n) => `<input type=hidden name=sku value=${id(n)}>`],
  ['a JSON script', (n) => `<script type="application/ld+json">{"price":${n * 7.5}}</script>`],
  ["a script's state", (n) => `<script>window.state = { sku: '${id(n)}' }</script>`],
  ['JSON in an attribute', (n) => `<div data-page="{&quot;sku&quot;:&quot;${id(n)}&quot;}"></div>`],
])('never cuts pages that differ only in %s', (_, bodyOf) => {
  expect(
    crawl(
      site(byPage, () => 'Item', bodyOf),
      200,
    ),
  ).toEqual([]);
});

test('never cuts real folders that hold one of their own name', () => {
  expect(
    crawl(
      site(
        nestedPath,
        () => 'Index',
        (n) => prose(n, 12),
        () => ['news/', 'shop/', 'help/'],
      ),
      200,
    ),
  ).toEqual([]);
});

test('looks at few pages of a healthy pattern, and only at their titles', () => {
  const sampled = vi.spyOn(Trial.prototype, 'judge');
  const fingerprinted = vi.spyOn(PageSample.prototype, 'fingerprint');
  crawl(
    site(
      byPage,
      (n) => `Page ${n}`,
      () => '',
    ),
    5000,
  );
  expect(sampled.mock.calls.length).toBeLessThan(60);
  expect(fingerprinted).not.toHaveBeenCalled();
});

test('knows the copies of a trap that goes round hundreds of different pages', () => {
  // The first pages repeat at once, so the trap is named before the others appear.
  const pageOf = site(
    byPage,
    () => 'List',
    (n) => prose(n < 100 ? 0 : n % 200, 12),
  );
  const watch = new TrapWatch();
  const verdicts = Array.from({ length: 400 }, (_, n) => {
    const page = readPage(new Body(pageOf(n), DEFAULT_SETTINGS), 'page', DEFAULT_SETTINGS);
    return watch.observe(pageOf(n), page, DEFAULT_SETTINGS);
  });
  expect(verdicts.filter((verdict) => verdict?.trap)).toHaveLength(1);
  expect(verdicts.slice(300)).not.toContain(null);
});
