// The dashboard's items, documents and exports. Screenshots need a browser, and are in slow/result-pages.test.ts.
import { crawlItems } from '@crawlfleet/client';
import { EXPORT_FORMAT_NAMES } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { parseLines } from './support/cli.ts';
import { line, lockedPdf, pdf } from './support/documents.ts';
import { describeEngine } from './support/engine.ts';
import { page, serveSite, text } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

describeEngine("the dashboard's results", 'both', (engine) => {
  const visit = async () => new Visitor(await servePages(engine));

  /** A page for each value, which is its `data`. */
  async function withRecords(values: unknown[]) {
    const site = await serveSite({
      '/': page('home', ...values.map((_, index) => `/${index}`)),
      ...Object.fromEntries(values.map((_, index) => [`/${index}`, page(`page ${index}`)])),
    });
    const { crawl } = await engine.crawl(site.seed);
    for (const [index, value] of values.entries()) {
      await engine.database.query(
        `UPDATE pages SET data = $3::text::json
         WHERE crawl_id = $1 AND url_id = (SELECT id FROM urls WHERE crawl_id = $1 AND url = $2)`,
        [crawl.id, new URL(`/${index}`, site.seed).href, JSON.stringify(value)],
      );
    }
    return crawl;
  }

  test("lists the export's items once each, wherever a page of the list ends", async () => {
    const many = Array.from({ length: 70 }, (_, n) => ({ n }));
    const crawl = await withRecords([{ sku: 'a\0', url: 'own' }, [], many, ['\0', 2], { sku: '<b>z</b>' }]);
    const visitor = await visit();
    const exported = parseLines((await visitor.open(`/api/crawls/${crawl.name}/export?items=true`)).bytes.toString());
    expect(exported).toHaveLength(74);
    for (const limit of [1, 35, 71, 74]) {
      const listed = [];
      for (let after: string | null = ''; after !== null;) {
        const { results, next } = await crawlItems(engine, crawl, { after, limit });
        expect(results.length).toBeGreaterThan(0);
        listed.push(...results);
        after = next;
      }
      expect(listed).toEqual(exported);
    }
    const api = await visitor.open(`/api/crawls/${crawl.name}/items?limit=3`);
    expect(JSON.parse(api.bytes.toString()).results).toEqual(exported.slice(0, 3));

    const first = await visitor.open(`/crawls/${crawl.name}/items`);
    expect(
      first
        .$('th')
        .toArray()
        .map((cell) => first.$(cell).text()),
    ).toEqual(['Page', 'sku', 'data.url', 'n']);
    expect(first.text('.range')).toBe('1 to 50 of 74 items');
    const second = await visitor.open(first.$('[rel=next]').attr('href')!);
    expect(second.text('.range')).toBe('51 to 74 of 74 items');
    expect(second.text('tr:last-child [data-label=sku]')).toBe('<b>z</b>');
    for (const query of ['after=x', 'after=1_x', 'sku=a'])
      expect((await visitor.open(`/crawls/${crawl.name}/items?${query}`)).status).toBe(400);
  });

  test('says what a wide or long item leaves out of the table', async () => {
    const wide = Object.fromEntries(Array.from({ length: 38 }, (_, n) => [`k${n}`, n]));
    const { name } = await withRecords([{ long: 'x'.repeat(1300), list: Array(25).fill('y'), ...wide }]);
    const { text: shown } = await (await visit()).open(`/crawls/${name}/items`);
    expect(shown()).toContain('The downloads have 10 more columns.');
    expect(shown('[data-label=long]')).toBe(`${'x'.repeat(300)}… (1,000 more)`);
    expect(shown('[data-label=list] li:last-child')).toBe('15 more');
  });

  test("keeps apart a field's values, whatever they contain", async () => {
    const site = await serveSite({ '/': text('<h2>a | b</h2><h2>c</h2><a href="/none">x</a>'), '/none': page('none') });
    const { name } = (await engine.crawl(site.seed, { extract: ['part=h2'] })).crawl;
    const visitor = await visit();
    const items = await visitor.open((await visitor.open(`/crawls/${name}`)).$('a:contains(Items)').attr('href')!);
    expect(items.text('.range')).toBe('1 item');
    for (const { $ } of [items, await visitor.open(items.$('td a').attr('href')!)])
      expect(
        $('.values li')
          .toArray()
          .map((value) => $(value).text()),
      ).toEqual(['a | b', 'c']);
  });

  test('lists documents as skipped, and then as read or incomplete', async () => {
    const file = (bytes: Buffer, type = 'application/pdf') => text(bytes, type);
    const site = await serveSite({
      '/': page('home', '/tides.pdf', '/locked.pdf', '/disguised', '/logo.png'),
      '/tides.pdf': file(pdf([line('High water at noon', 700)], { title: 'Tides' })),
      '/locked.pdf': file(lockedPdf()),
      '/disguised': file(pdf([line('Knots', 700)], { title: 'Knots' }), 'text/html'),
      '/logo.png': file(Buffer.from('picture'), 'image/png'),
    });
    const visitor = await visit();
    async function listed(settings = {}) {
      const { name } = (await engine.crawl(site.seed, settings)).crawl;
      const list = await visitor.open((await visitor.open(`/crawls/${name}`)).$('a:contains(Documents)').attr('href')!);
      return {
        ...list,
        outcomes: list
          .$('td .badge')
          .toArray()
          .map((badge) => list.$(badge).text()),
      };
    }
    const plain = await listed();
    expect(plain.outcomes).toEqual(['skipped', 'skipped']);
    expect(plain.text('.notice')).toContain('does not read documents');
    const read = await listed({ documents: true });
    expect(read.outcomes).toEqual(['read', 'incomplete', 'read']);
    expect(read.text()).toContain('encrypted');
    const items = await visitor.open(read.path.replace('/documents', '/items'));
    expect(items.text('.notice')).toContain('1 page could not be read whole');
    expect((await visitor.open(read.$('a:contains(Markdown)').attr('href')!)).text()).toContain('High water at noon');
  });

  test('offers documents only where there are some, and counts them', async () => {
    const paths = Array.from({ length: 51 }, (_, n) => `/${n}.pdf`);
    const site = await serveSite({
      '/none': page('none', '/logo'),
      '/logo': text('picture', 'image/png'),
      '/': page('home', ...paths),
      ...Object.fromEntries(paths.map((path) => [path, text('%PDF-', 'application/pdf')])),
    });
    const visitor = await visit();
    const none = await engine.crawl(`${site.origin}/none`);
    expect((await none.status()).counts.skipped).toBe(1);
    expect((await visitor.open(`/crawls/${none.crawl.name}`)).$('a[href$="/documents"]')).toHaveLength(0);
    const { name } = (await engine.crawl(site.seed)).crawl;
    expect((await visitor.open(`/crawls/${name}/documents`)).text('.range')).toBe('1 to 50 of 51 documents');
  });

  test('the export card downloads every format, with each box that its form has', async () => {
    const site = await serveSite({ '/': page('home', '/a'), '/a': page('a') });
    const { name } = (await engine.crawl(site.seed)).crawl;
    const visitor = await visit();
    const { $ } = await visitor.open(`/crawls/${name}`);
    expect($('[aria-label=Results]')).toHaveLength(0);
    const formats = [];
    for (const form of $('form[action$="/export"]')) {
      const boxes = $(form)
        .find(':checkbox')
        .toArray()
        .map(({ attribs }) => `${attribs.name}=${attribs.value}`);
      const rest = $(form)
        .serialize()
        .replace(/^format=\w+/, '');
      for (const { attribs } of $(form).find('option')) {
        formats.push(attribs.value);
        for (const ticked of [[], ...boxes.map((box) => [box]), boxes]) {
          const path = [`${form.attribs.action}?format=${attribs.value}${rest}`, ...ticked].join('&');
          const answer = await visitor.open(path);
          if (ticked.join() === 'linkUrls=false' && boxes.includes('with=markdown'))
            expect(answer.text()).toContain('This is for an export with Markdown.');
          else expect(answer.headers.get('content-disposition'), path).toContain(name);
        }
      }
    }
    expect(formats.toSorted()).toEqual(EXPORT_FORMAT_NAMES.toSorted());
  });
});
