// The dashboard's forms, posted as a browser without JavaScript posts them.
import { banHost, changeSettings, findCrawl, getCrawl, pauseCrawl, cancelCrawl } from '@crawlfleet/client';
import { SETTING_NAMES } from '@crawlfleet/model';
import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { describeEngine } from './support/engine.ts';
import { inTurn, page, reply, serveSite, text } from './support/site.ts';
import { servePages } from './support/visitor.ts';

type Edits = Record<string, string | null>;

describeEngine('steering from the pages', 'any', (engine) => {
  async function visitor(access: 'private' | 'public' = 'private') {
    // The page gives up on a retry's outcome after two seconds, which a busy machine may need for it.
    const url = await servePages({ ...engine, access, retryWatchMs: 60_000 });
    let cookie = '';

    async function send(path: string, body?: URLSearchParams, headers = {}) {
      const method = body ? 'POST' : 'GET';
      const response = await fetch(url + path, {
        method,
        body,
        redirect: 'manual',
        headers: { accept: 'text/html', cookie, ...headers },
      });
      cookie = response.headers.getSetCookie()[0]?.split(';')[0] ?? cookie;
      return response;
    }

    async function open(path: string, body?: URLSearchParams) {
      let response = await send(path, body);
      if (response.status === 303) response = await send((path = response.headers.get('location')!));
      const source = await response.text();
      const $ = load(source);
      return {
        path,
        source,
        $,
        status: response.status,
        notice: $('main > .notice[role=status]:not([hidden])').text(),
        alert: $('#refusal').text(),
        /** Null unticks a box. */
        submit(verb: string, edits: Edits = {}) {
          const form = $(`form[action$="/${verb}"]`).first();
          expect(form).toHaveLength(1);
          const fields = new URLSearchParams(form.serializeArray().map(({ name, value }) => [name, value]));
          for (const [name, value] of Object.entries(edits)) {
            expect(form.find(`[name="${name}"]`)).toHaveLength(1);
            if (value === null) fields.delete(name);
            else fields.set(name, value);
          }
          return open(form.attr('action')!, fields);
        },
      };
    }
    const post = (path: string, fields = {}) => open(path, new URLSearchParams(fields));
    return { open, post, send };
  }

  const pathOf = ({ crawl }: { crawl: { name: string } }, rest = '') => `/crawls/${crawl.name}${rest}`;
  const threePages = () => serveSite({ '/': page('home', '/a', '/b'), '*': page('in') });

  test('every setting can be given at the start, and changed later', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    const dashboard = await open('/');
    const given = { delay: '0', exclude: '/a$\r\n\r\n/c$', keepSessionIds: 'true', order: 'importance' };
    const started = await dashboard.submit('crawls', { seeds: site.seed, name: 'given', ...given });
    expect(started.path).toBe('/crawls/given');
    const stored = async () => (await getCrawl(engine, 'given')).settings;
    const first = await stored();
    expect(first).toMatchObject({ delay: 0, exclude: ['/a$', '/c$'], keepSessionIds: true, allowPrivate: true });

    const form = await open('/crawls/given/settings');
    for (const { $ } of [dashboard, form])
      expect(SETTING_NAMES.filter((name) => $(`label [name=${name}]`).length !== 1)).toEqual([]);
    expect((await form.submit('settings')).notice).toBe('No setting was changed.');
    const saved = await form.submit('settings', { exclude: '', keepSessionIds: null, timeout: '5s', order: 'breadth' });
    expect(saved.notice).toMatch(/^Changed --exclude, --keep-session-ids, --order, --timeout\./);
    expect(await stored()).toEqual({ ...first, exclude: [], keepSessionIds: false, timeout: 5000, order: 'breadth' });
    expect(saved.$('#settings[data-live]').text()).toMatch(/Timeout\s*5s/);
    await expect.poll(() => site.paths()).toContain('/a');
  });

  test('an old form does not undo a change made since, even after a refusal', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    const crawl = await engine.crawl(site.seed);
    const form = await open(pathOf(crawl, '/settings'));
    await changeSettings(engine, crawl.crawl, { retries: 7, fixedScope: true });
    const refused = await form.submit('settings', { timeout: '5', maxDepth: '4' });
    expect(refused).toMatchObject({ status: 400, alert: expect.stringMatching(/^Timeout: 5 needs a unit/) });
    expect(refused.$('[aria-invalid]').attr('name')).toBe('timeout');
    await refused.submit('settings', { timeout: '5s' });
    expect((await crawl.current()).settings).toMatchObject({
      retries: 7,
      fixedScope: true,
      timeout: 5000,
      maxDepth: 4,
    });
  });

  test('a refused form masks every seed, and takes neither the mask nor a variable', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    const form = await open('/');
    const seed = (userinfo: string) => site.seed.replace('//', `//${userinfo}@`);
    const refused = await form.submit('crawls', { seeds: `${seed('a:hush')} ${seed('b:hush')}\n${seed('hush')}` });
    expect(refused.alert).toContain('more than one URL');
    expect(refused.source).not.toContain('hush');
    expect((await form.submit('crawls', { seeds: seed('***') })).alert).toContain('Type the user name and password');
    expect((await form.submit('crawls', { seeds: 'env:PATH' })).alert).toContain('"env:PATH", is not usable');
  });

  test('secrets are never shown, and are kept until they are replaced or removed', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    const crawl = await engine.crawl(site.seed, { header: ['X-Key: hush1'], cookie: ['sid=hush2'] });
    const form = await open(pathOf(crawl, '/settings'));
    const secrets = { proxy: `http://user:hush3@${site.host}:${site.port}`, cookieFile: 'hush4', header: 'A: hush5' };
    const refusals = [
      await form.submit('settings', secrets),
      await (await open('/')).submit('crawls', { seeds: site.seed.replace('//', '//ann:hush6@'), ...secrets }),
    ];
    expect(refusals[1].alert).toContain('type each again in place of ***');
    for (const { alert } of refusals) expect(alert).toMatch(/fill in again: Proxies, Headers, Cookie file\.$/);
    const saved = await form.submit('settings', { retries: '1' });
    for (const { source } of [form, saved, ...refusals]) expect(source).not.toContain('hush');
    expect((await crawl.current()).settings).toMatchObject({ header: ['X-Key: hush1'], cookie: ['sid=hush2'] });
    await form.submit('settings', { header: 'X-Key: new', 'remove.cookie': 'true' });
    expect((await crawl.current()).settings).toMatchObject({ header: ['X-Key: new'], cookie: [] });
  });

  test('forms refuse what the API refuses', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor('public')]);
    const crawl = await engine.crawl(site.seed, { allowPrivate: false });
    const before = (await crawl.current()).settings;
    const form = await open(pathOf(crawl, '/settings'));
    for (const [edit, message] of [
      [{ allowPrivate: 'true' }, '--allow-private'],
      [{ allowAddress: '127.0.0.1' }, '--allow-private'],
      [{ proxy: site.origin }, '--allow-private'],
      [{ ignoreRobots: site.host }, '--allow-ignore-robots'],
      [{ plugin: './hooks.js' }, 'not a path or code'],
      [{ ca: 'ca.pem' }, 'No certificate was found'],
    ] as [Edits, string][])
      expect(await form.submit('settings', edit)).toMatchObject({
        status: 400,
        alert: expect.stringContaining(message),
      });
    expect((await crawl.current()).settings).toEqual(before);
    expect((await (await open('/')).submit('crawls', { seeds: site.seed })).alert).toContain('Seed 1 is private');
    const seeds = await (await open(pathOf(crawl))).submit('seeds', { seeds: `${site.origin}/new` });
    expect([seeds.status, seeds.$('[name=seeds]').val()]).toEqual([400, `${site.origin}/new`]);
  });

  test.for([
    ['maxPages', '1', '9'],
    ['maxPagesPerHost', '1', ''],
    ['maxStorage', '2B', '1MB'],
  ])('a crawl that stopped at %s offers to go on', async ([limit, tooLow, enough]) => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    const crawl = await engine.crawl(site.seed, { [limit]: 1 });
    const stopped = await open(pathOf(crawl));
    expect((await stopped.submit('go-on', { [limit]: tooLow })).alert).toContain('To go on, give more than');
    expect((await stopped.submit('go-on', { [limit]: enough })).notice).toContain('let the crawl go on');
    expect(await (await crawl.finish()).status()).toMatchObject({ reason: null, counts: { done: 3 } });
    expect((await open(pathOf(crawl))).source).not.toContain('Go on');
    expect((await stopped.submit('go-on')).status).toBe(409);
  });

  test('a crawl whose storage limit was raised no longer claims to be at it', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    const crawl = await engine.crawl(site.seed, { maxStorage: 1 });
    const form = await open(pathOf(crawl, '/settings'));
    expect((await form.submit('settings', { maxStorage: '2B' })).source).toContain('The crawl stopped at');
    const raised = await form.submit('settings', { maxStorage: '1MB' });
    expect(raised.notice).toBe('Changed --max-storage. The crawl stays paused until it is resumed.');
    expect(raised.$('#overview').text()).not.toContain('--max-storage');
    await raised.submit('resume');
    expect(await (await crawl.finish()).status()).toMatchObject({ state: 'finished', counts: { done: 3 } });
  });

  test('Retry failures names the blocks that it leaves alone', async () => {
    const [site, other, { open, post }] = await Promise.all([
      serveSite({ '/robots.txt': text('User-agent: *\nDisallow: /no'), '/': page('home', '/no', '/gone') }),
      serveSite({ '/': page('home', '/gone') }),
      visitor(),
    ]);
    const crawl = await engine.crawl([site.seed, other.seed], { retries: 0 });
    const retried = await (await open(pathOf(crawl))).submit('retry');
    const left = 'URLs that were blocked on purpose were left alone (robots_disallowed).';
    expect(retried.notice).toContain(`Retried 2 URLs: 2 failed again (http_404). ${left}`);
    expect((await post(pathOf(crawl, '/retry'), { host: site.host })).notice).toContain(left);
    expect((await post(pathOf(crawl, '/retry'), { host: other.host })).notice).not.toContain('left alone');
    const list = await open(retried.$('.bars a:contains(robots_disallowed)').attr('href')!);
    expect((await list.submit('retry')).notice).toBe('Retried 1 URL: 1 was blocked again (robots_disallowed).');
  });

  // Under a limit, the old rows stay while their URLs wait.
  test.for([{}, { maxPages: 100 }])('a retry says what came of it, with %j', async (limit) => {
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /no'),
      '/': page('home', '/no1', '/no2', '/flaky', '/gone'),
      '/flaky': inTurn(reply(500), page('mended')),
    });
    const { post } = await visitor();
    const crawl = await engine.crawl(site.seed, { retries: 0, ...limit });
    const retry = async (code: string) => (await post(pathOf(crawl, '/retry'), { code })).notice;
    expect(await retry('robots_disallowed')).toBe('Retried 2 URLs: 2 were blocked again (robots_disallowed).');
    expect(await retry('http_404')).toBe('Retried 1 URL: 1 failed again (http_404).');
    expect(await retry('http_410')).toMatch(/^Nothing was queued/);
    expect(await retry('http_500')).toBe('Retried 1 URL: 1 was fetched.');
  });

  test('an action is reported once, and a live update does not use the report up', async () => {
    const [site, { open, send }] = await Promise.all([threePages(), visitor()]);
    const crawl = await engine.crawl(site.seed, { maxPages: 1 });
    await send(pathOf(crawl, '/seeds'), new URLSearchParams({ seeds: `${site.origin}/new` }));
    await send(pathOf(crawl), undefined, { 'x-live-update': '1' });
    expect((await open(pathOf(crawl))).notice).toMatch(
      /^Added 1 new seed\. 1 seed will not be fetched until --max-pages/,
    );
    expect((await open(pathOf(crawl))).notice).toBe('');
  });

  test('offers only what can work, and explains an action that came too late', async () => {
    const [site, { open }] = await Promise.all([threePages(), visitor()]);
    await banHost(engine, site.host, null);
    const banned = await engine.crawl(site.seed);
    expect((await open(pathOf(banned))).source).not.toContain('Retry failures');

    const crawl = await engine.start((await threePages()).seed, { delay: 60_000 });
    const running = await open(pathOf(crawl));
    await pauseCrawl(engine, crawl.crawl);
    expect((await running.submit('pause')).notice).toBe(`${crawl.crawl.name} was paused already.`);
    await cancelCrawl(engine, crawl.crawl);
    const late = await running.submit('pause');
    expect(late).toMatchObject({ status: 409, alert: expect.stringContaining('is cancelled') });
    expect(late.$('[data-address]').attr('data-address')).toBe(pathOf(crawl));
    expect([running, late].map(({ source }) => source.includes('Add seeds'))).toEqual([true, false]);
  });

  test('a double click starts one crawl, or deletes it, without an error', async () => {
    const [site, { open, post }] = await Promise.all([threePages(), visitor()]);
    const dashboard = await open('/');
    const start = (delay = '0') => dashboard.submit('crawls', { seeds: site.seed, name: 'twice', delay });
    const ended = { status: 200, path: '/crawls/twice' };
    expect(await Promise.all([start(), start()])).toMatchObject([ended, ended]);
    expect(await start('1ms')).toMatchObject({ status: 409, alert: 'Name: There is a crawl named twice already.' });

    expect(await post('/crawls/twice/delete')).toMatchObject({ path: '/', notice: 'Deleted twice.' });
    expect(await post('/crawls/twice/delete')).toMatchObject({ path: '/', status: 200 });
    expect(await findCrawl(engine, 'twice')).toBeUndefined();
    expect(await start()).toMatchObject(ended);
  });
});
