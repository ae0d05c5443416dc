import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { page, reply, serveSite, text } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

describeEngine('the search page', 'any', (engine) => {
  const visit = async () => new Visitor(await servePages(engine));

  async function crawlPages(word: string, count: number, settings = {}) {
    const paths = Array.from({ length: count }, (_, index) => `/${index}`);
    const routes = Object.fromEntries(paths.map((path) => [path, page(`${word} ${path}`)]));
    const site = await serveSite({ '/': page('home', ...paths), ...routes });
    return engine.crawl(site.seed, { connectionsPerHost: 8, ...settings });
  }

  test.each([
    ['host=a+b', 'host', 'Host: This is not a host; write a name such as example.org, or an IP address.'],
    [`host=${'a'.repeat(301)}`, 'host', 'Host: Give at most 300 characters.'],
    ['crawl=gone', 'crawl', 'Crawl: There is none named gone. Choose another.'],
    ['crawl=a%00', 'crawl', 'Crawl: This holds a NUL.'],
    ['crawl=a&crawl=b', 'crawl', 'Crawl: Give one value.'],
    ['limit=7', undefined, 'Results a page: Choose one of 10, 20, 50.'],
    ['after=x', undefined, 'Page number: This link to a later page is damaged. Start again from the first.'],
  ])('keeps its form after a slip (%#)', async (slip, field, message) => {
    const { status, $, text } = await (await visit()).open(`/search?q=harbour&${slip}`);
    expect(status).toBeGreaterThanOrEqual(400);
    expect([$('[name=q]').val(), $('[aria-invalid]').attr('name'), text('form [role=alert]')]).toEqual([
      'harbour',
      field,
      message,
    ]);
  });

  test('blames the words for a bad site: term', async () => {
    const { $, text } = await (await visit()).open('/search?q=site:/a&host=example.test');
    expect([$('[aria-invalid]').attr('name'), $('[name=host]').val()]).toEqual(['q', 'example.test']);
    expect(text('[role=alert]')).toMatch(/^Words to find: After site:/);
  });

  test('other pages name a field by its label too', async () => {
    const visitor = await visit();
    const refused = await visitor.open('/api/crawls/c/pages?code=x&after=-1');
    expect(refused.text('[role=alert]')).toBe('Page number: Give at least 0.');
    const started = await visitor.open('/crawls', { seeds: 'site.localhost', maxPages: 'many' });
    expect(started.text('[role=alert]')).toMatch(/Maximum pages/);
    expect(started.text('[role=alert]')).not.toContain('maxPages');
  });

  test.each([
    ['titles', {}],
    ['text', { fullText: true }],
  ])('counts the results in %s, and changes their number a page at once', async (word, settings) => {
    const { crawl } = await crawlPages(word, 25, settings);
    const visitor = await visit();
    let shown = await visitor.open(`/search?q=${word}&crawl=${crawl.name}`);
    const follow = async (label: string) => {
      shown = await visitor.open(shown.$(`main nav a:contains("${label}")`).attr('href')!);
      return [shown.text('.range'), shown.$('.results li').length];
    };
    expect(shown.text('.range')).toBe('1 to 20 of 25 results');
    expect(await follow('Next')).toEqual(['21 to 25 of 25 results', 5]);
    expect(await follow('10')).toEqual(['1 to 10 of 25 results', 10]);
    expect(await follow('Next')).toEqual(['11 to 20 of 25 results', 10]);
    expect(await follow('50')).toEqual(['25 results', 25]);
    expect(shown.$('[name=limit]').val()).toBe('50');
  });

  test('stops counting at 1,000', async () => {
    const { crawl } = await crawlPages('many', 1001);
    const shown = await (await visit()).open(`/search?q=many&crawl=${crawl.name}`);
    expect(shown.text('.range')).toBe('1 to 20 of at least 1,000 results');
  });

  test("no page holds a seed's password, and their links still work", async () => {
    const site = await serveSite({ '/a': page('guarded a', '/'), '/b': page('guarded b'), '/gone': reply(404) });
    const withPassword = (password: string) => site.origin.replace('//', `//ann:${password}@`);
    site.routes['/'] = page('guarded home', '/a', '/gone', '/private');
    site.routes['/robots.txt'] = text('User-agent: *\nDisallow: /private');
    const { crawl } = await engine.crawl([`${withPassword('hunter2')}/`, `${withPassword('hunter3')}/b`]);
    const visitor = await visit();
    const results = await visitor.open('/search?q=guarded');
    const hrefs = (selector: string) =>
      results
        .$(selector)
        .toArray()
        .map(({ attribs }) => attribs.href);
    expect(new Set(hrefs('h3 a'))).toEqual(new Set([site.seed, `${site.origin}/a`, `${site.origin}/b`]));
    const details = await Promise.all(hrefs('a:contains("Details")').map((path) => visitor.open(path)));
    expect(details.map(({ text }) => text('h1')).sort()).toEqual(['guarded a', 'guarded b', 'guarded home']);

    const pages = await visitor.walk('/search?q=guarded', `/crawls/${crawl.name}`);
    expect(pages.flatMap(({ bytes }) => bytes.toString().match(/.{0,80}hunter\d/g) ?? [])).toEqual([]);
    expect(pages.filter(({ status }) => status !== 200).map(({ path }) => path)).toEqual([]);
  });
});
