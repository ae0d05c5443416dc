import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { searchPages, type Search } from '@crawlfleet/search-index';
import { describeEngine } from './support/engine.ts';
import { markup, newHost, page, serveSite, text, type Route } from './support/site.ts';

describeEngine('search in titles and URLs', 'both', (engine) => {
  /** Crawls the pages in their order, and gives a search of that crawl. */
  async function crawled(sites: Record<string, Record<string, Route>>, settings = {}) {
    const seeds = [];
    for (const [host, routes] of Object.entries(sites)) {
      const site = await serveSite(routes, { host });
      seeds.push(...Object.keys(routes).map((path) => site.origin + path));
    }
    const { crawl } = await engine.crawl(seeds, { connectionsPerHost: 1, ...settings });
    const search = (query: string, more: Partial<Search> = {}) =>
      searchPages(engine.database, { query, crawlId: crawl.id, limit: 20, ...more });
    const titles = async (query: string, more: Partial<Search> = {}) =>
      (await search(query, more)).results.map(({ title }) => title);
    return { search, titles };
  }
  const pagesOf = (...titles: string[]) => Object.fromEntries(titles.map((title, at) => [`/p${at}`, page(title)]));

  test('ranks an exact title first, and pages through every tier', async () => {
    const ranked = ['SET ROLE', '9.1. Role Sets', 'How to set a role', 'Setting up roles', 'By its URL'];
    const { search, titles } = await crawled({
      [newHost()]: { '/sets/role': page(ranked[4]), ...pagesOf(...ranked.slice(0, 4).reverse(), 'Settle') },
    });
    expect(await titles('set role')).toEqual(ranked);
    const paged = async (query: string) => {
      const seen = [];
      for (let cursor: string | null = ''; cursor !== null;) {
        const { results, next } = await search(query, { limit: 1, cursor });
        seen.push(...results.map(({ title }) => title));
        cursor = next;
      }
      return seen;
    };
    expect(await paged('set role')).toEqual(ranked);
    expect(await paged('set rol')).toEqual(await titles('set rol'));
    expect(await paged('set rol')).toHaveLength(5);
  });

  test('matches word forms, phrases and signs, and loosens only what finds nothing', async () => {
    const { titles } = await crawled({
      [newHost()]: {
        ...pagesOf('Foreign Keys', 'A key to foreign lands', 'Keyboards', 'Café', 'Αθήνα', 'ラーメン'),
        '/a': page('Learn C'),
        '/b': page('Learn C++'),
        '/C%23': page('Sharp'),
        '/d': page('北京大学新闻网'),
        '/e': page('上海新闻'),
        '/f': page('上海大学新闻网'),
        '/g': page('pg_stat_activity'),
        '/h': text('<html lang=de><title>Alte Häuser</title>'),
        '/i': page('Die Kind'),
        '/j': text('<html lang=de><title>Ein Kind</title>'),
      },
    });
    const expected = {
      'foreign key': ['Foreign Keys', 'A key to foreign lands'],
      '"foreign keys"': ['Foreign Keys'],
      '"key foreign"': [],
      'key -land': ['Foreign Keys', 'Keyboards'],
      'foreign -"foreign lands"': ['Foreign Keys'],
      '-key': [],
      keyb: ['Keyboards'],
      'key cafe': [],
      cafe: ['Café'],
      ΑΘΗΝΑ: ['Αθήνα'],
      らーめん: ['ラーメン'],
      c: ['Learn C'],
      'c++': ['Learn C++'],
      'c#': ['Sharp'],
      北京新闻: ['北京大学新闻网'],
      上海新闻: ['上海新闻'],
      '"北京新闻"': [],
      pg_stat_activity: ['pg_stat_activity'],
      pg_stat: ['pg_stat_activity'],
      activity: ['pg_stat_activity'],
      haus: ['Alte Häuser'],
      kinder: ['Ein Kind'],
    };
    const found = [];
    for (const query of Object.keys(expected)) found.push([query, await titles(query)]);
    expect(Object.fromEntries(found)).toEqual(expected);
  });

  describe.each([false, true])('with fullText %s', (fullText) => {
    test('completes the words of a title, and a name as a whole', async () => {
      const { titles } = await crawled(
        {
          [newHost()]: pagesOf(
            'Performance Tips',
            'The perf tool',
            'Tips for perf',
            'Performers',
            'Theory',
            'sqlite3_prepare_v2',
            'Prep for sqlite3',
          ),
        },
        { fullText },
      );
      expect(await titles('perf tips')).toEqual(['Tips for perf', 'Performance Tips']);
      expect(await titles('prep sqlite3_prepaer_v2')).toEqual(['sqlite3_prepare_v2']);
      expect(await titles('perf tips -performance')).toEqual(['Tips for perf']);
      expect(await titles('"perf" tips')).toEqual(['Tips for perf']);
      expect(new Set((await titles('perf')).slice(2))).toEqual(new Set(['Performance Tips', 'Performers']));
      expect(await titles('the')).toEqual(['The perf tool']);
      expect(await titles('sqlite3_prep')).toEqual(['sqlite3_prepare_v2']);
    });

    test('a site may have a port', async () => {
      const host = newHost();
      const one = await serveSite({ '/': page('Quay one') }, { host });
      const two = await serveSite({ '/': page(`Quay ${new URL(one.origin).host}`) }, { host });
      const { crawl } = await engine.crawl([one.seed, two.seed], { fullText });
      const urls = async (query: string) =>
        (await searchPages(engine.database, { query, crawlId: crawl.id, limit: 20 })).results.map(({ url }) => url);
      const site = new URL(one.origin).host;
      const found = async () => [
        await urls(`quay site:${site}`),
        await urls(`site:${one.origin}`),
        await urls(`quay -site:${site}`),
        await urls(`quay site:${host}:80`),
      ];
      const expected = [[one.seed], [one.seed], [two.seed], []];
      expect(await found()).toEqual(expected);
      expect(await urls(`quay site:${host}`)).toHaveLength(2);
    });

    test('corrects only a plain word that no page holds, and says so', async () => {
      const [host, other] = [newHost(), newHost()];
      const { search } = await crawled(
        {
          [host]: pagesOf('Vacuum', 'Routine vacuum', 'Foreign key', 'Card games', 'Card tricks', 'Carp pond', 'Книга'),
          [other]: pagesOf('Cart'),
        },
        { fullText },
      );
      const expected = {
        vacum: ['vacuum', 'Routine vacuum', 'Vacuum'],
        'Foriegn "key" -foriegn': ['foreign "key" -foriegn', 'Foreign key'],
        'rutine vaccuum': ['routine vacuum', 'Routine vacuum'],
        carx: ['card', 'Card games', 'Card tricks'],
        'carx pond': ['carp pond', 'Carp pond'],
        кнега: ['книга', 'Книга'],
        'cart games': [null],
        [`cart site:${host}`]: [null],
        '"vacum"': [null],
        'vacum zzzzzz': [null],
        kez: [null],
      };
      const found = {};
      for (const query of Object.keys(expected)) {
        const { correctedQuery, results } = await search(query);
        found[query] = [correctedQuery, ...results.map(({ title }) => title!).sort()];
      }
      expect(found).toEqual(expected);
      const { next } = await search('vacum', { limit: 1 });
      expect(await search('vacum', { cursor: next! })).toMatchObject({
        correctedQuery: 'vacuum',
        results: [{ title: 'Routine vacuum' }],
      });

      const hint = async (query: string) => (await search(query)).hint;
      expect(await hint('vacuum')).toBeNull();
      expect((await hint('zzzzzz'))!.includes('--full-text')).toBe(!fullText);
      for (const query of ['->>', 'vacuum ->>']) expect(await hint(query)).toContain('->> cannot be searched for');
    });
  });

  test('a result links to the section that its snippet is from', async () => {
    const body = `<title>Harbour</title><main><p>Read of tides and of fares.</p>
      <h2 id=tides>Tides</h2><p>The   moon pulls 𠮷.</p><h3>Neaps</h3><p>They are weak.</p>
      <h2 id="tarif d'été">Fares</h2><p>Children go free.</p></main>`;
    const { search } = await crawled(
      { [newHost()]: { '/': text(body, 'text/html; charset=utf-8') } },
      { fullText: true },
    );
    const found = async (query: string) => {
      const [{ url, sectionUrl, snippet }] = (await search(query)).results;
      return [sectionUrl && decodeURIComponent(sectionUrl.replace(url, '')), snippet!.slice(0, 10)];
    };
    expect(await found('read')).toEqual([null, 'Read of ti']);
    expect(await found('the tide')).toEqual(['#tides', '…Tides The']);
    expect(await found('weak')).toEqual(['#tides', '…Neaps The']);
    expect(await found('children')).toEqual(["#tarif d'été", '…Fares Chi']);
  });

  test('a host covers its www, and a site its subdomains too', async () => {
    const [host, other] = [newHost(), newHost()];
    const { titles } = await crawled({
      [host]: { '/': page('Quay bare') },
      [`www.${host}`]: { '/docs/a': page('Quay www') },
      [`blog.${host}`]: { '/': page('Quay blog') },
      [other]: { '/': page('Quay other') },
    });
    const names = async (query: string, more = {}) =>
      (await titles(query, more)).map((title) => title!.slice(5)).sort();
    expect(await names('quay', { host })).toEqual(['bare', 'www']);
    expect(await names('quay', { host: `www.${host}` })).toEqual(['bare', 'www']);
    expect(await names(`quay site:${host}`)).toEqual(['bare', 'blog', 'www']);
    expect(await names(`site:${host} -site:blog.${host}`)).toEqual(['bare', 'www']);
    expect(await names(`site:${host}/docs`)).toEqual(['www']);
    expect(await names(`quay -site:${host}`)).toEqual(['other']);
  });

  test('a URL escaped in GBK is shown and found by its characters, and as it is pasted', async () => {
    const { search } = await crawled({
      [newHost()]: { '/s?q=%D6%D0%CE%C4': text(iconv.encode(markup('结果'), 'gbk'), 'text/html; charset=gbk') },
    });
    const { results } = await search('中文');
    expect(results).toMatchObject([{ readableUrl: expect.stringMatching(/\/s\?q=中文$/) }]);
    for (const pasted of [results[0].url, results[0].readableUrl]) {
      expect((await search(pasted)).results).toEqual(results);
    }
  });
});
