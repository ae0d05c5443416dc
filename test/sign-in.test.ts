import { endSignIn, isSignInValid, SIGN_IN_LIFETIME_MS, startSignIn, type Context } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { installDatabaseClock } from './support/clocks.ts';
import { describeDatabases } from './support/databases.ts';
import { describeEngine } from './support/engine.ts';
import { page, serveSite } from './support/site.ts';
import { servePages, Visitor } from './support/visitor.ts';

const TOKEN = 's3cret';

describeDatabases('a sign-in', (open) => {
  test('is stored as a hash, ends by itself after its lifetime, and is then forgotten', async () => {
    const database = await open();
    const clock = await installDatabaseClock(database);
    const context = { database } as Context;
    const [kept, ended] = [await startSignIn(context, TOKEN), await startSignIn(context, TOKEN)];
    const stored = () => database.query('SELECT * FROM sign_ins');
    expect(JSON.stringify(await stored())).not.toMatch(new RegExp(`${kept}|${ended}|${TOKEN}`));
    const validity = () => Promise.all([kept, ended].map((secret) => isSignInValid(context, TOKEN, secret)));

    await endSignIn(context, TOKEN, ended);
    await clock.advance(SIGN_IN_LIFETIME_MS - 600_000);
    expect(await validity()).toEqual([true, false]);
    await clock.advance(600_000);
    expect(await validity()).toEqual([false, false]);
    await startSignIn(context, TOKEN);
    expect(await stored()).toHaveLength(1);
  });
});

describeEngine('signing in', 'any', (engine) => {
  const visit = async (token = TOKEN) => new Visitor(await servePages(engine, token));

  test('from /sign-in leads to the dashboard, also with space around the token', async () => {
    const visitor = await visit(`${TOKEN}\n`);
    const form = await visitor.open('/sign-in');
    expect([form.status, form.text('nav')]).toEqual([200, 'crawlfleet']);
    expect((await visitor.signIn('s3 cret')).text('[role=alert]')).toBe('That is not the token.');
    const home = await visitor.signIn(` ${TOKEN} `, form.$('[name=next]').attr('value'));
    expect([home.path, home.status, home.text('header button')]).toEqual(['/', 200, 'Sign out']);
    expect((await visitor.open('/sign-in')).path).toBe('/');
    for (const next of ['/sign-in', '/sign-out', '//other.test', '/\\other.test', 'http://other.test/'])
      expect((await visitor.signIn(TOKEN, next)).path).toBe('/');
    expect(await engine.database.query('SELECT FROM sign_ins')).toHaveLength(1);
  });

  test('holds on every server with the same token, until it is signed out on one', async () => {
    const [first, second, other, changed] = [await visit(), await visit(), await visit(), await visit('new')];
    await Promise.all([first.signIn(TOKEN), other.signIn(TOKEN)]);
    second.cookie = changed.cookie = first.cookie;
    const statuses = () =>
      Promise.all([first, other, changed].map(async (visitor) => (await visitor.open('/search')).status));
    expect((await second.open('/sign-out')).text('h1')).toBe('Sign out');
    expect((await second.open('/sign-out', {}, { origin: 'http://other.test' })).status).toBe(403);
    expect(await statuses()).toEqual([200, 200, 401]);

    expect((await second.open('/sign-out', {})).text()).toContain('You are signed out.');
    expect([second.cookie, await statuses()]).toEqual(['crawlfleet_session=', [401, 200, 401]]);
    expect((await first.open('/')).text()).toContain('Your sign-in has ended.');
  });

  test('is asked for by a form, which says that it did nothing and leads back to its page', async () => {
    const visitor = await visit();
    const asked = await visitor.open('/crawls/c/pause', {}, { referer: `${visitor.origin}/crawls/c?a=1` });
    expect(asked.text('[role=alert]')).toContain('nothing was changed');
    expect(asked.$('[name=next]').attr('value')).toBe('/crawls/c?a=1');
  });

  test('is asked for by a download, which then starts; programs still get JSON', async () => {
    const { crawl } = await engine.crawl((await serveSite({ '/': page('home') })).seed);
    const visitor = await visit();
    const path = `/api/crawls/${crawl.name}/export?format=csv&columns=title`;
    const asked = await visitor.open(path);
    expect([asked.status, asked.text('h1')]).toEqual([401, 'Sign in']);
    const signedIn = await visitor.signIn(TOKEN, asked.$('[name=next]').attr('value'));
    expect(signedIn.headers.get('refresh')).toBe(`0; url=${path}`);
    expect((await visitor.open(signedIn.$('main a').attr('href')!)).bytes.toString()).toContain('home');
    expect((await visitor.open('/api/crawls/gone/export')).text('h1')).toBe('Not found');

    for (const [headers, code] of [
      [{}, 'unauthorized'],
      [{ accept: 'text/html, */*', authorization: 'Bearer wrong' }, 'unauthorized'],
      [{ accept: 'text/html, */*', authorization: `Bearer ${TOKEN}` }, 'no_such_crawl'],
    ] as const) {
      const response = await fetch(`${visitor.origin}/api/crawls/gone/export`, { headers });
      expect(await response.json()).toMatchObject({ error: { code } });
    }
  });

  test('is not offered without a token', async () => {
    const visitor = new Visitor(await servePages(engine));
    const home = await visitor.open('/sign-in');
    expect([home.path, home.text('header nav')]).toEqual(['/', 'crawlfleetDashboardSearchBans']);
  });
});
