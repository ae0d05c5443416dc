import { expect, test } from 'vitest';
import { changeSettings, resumeCrawl, retryAndWatch } from '@crawlfleet/client';
import { describeEngine } from './support/engine.ts';
import { loginForm, PASSWORD, serveMembersSite } from './support/members-site.ts';
import { inTurn, page, redirect, reply, serveSite, text } from './support/site.ts';

const links = Array.from({ length: 24 }, (_, index) => `/${index}`);
const titled = (paths) => Object.fromEntries(paths.map((path) => [path, path]));

describeEngine('--login', 'any', (engine) => {
  const troubleOf = async (crawl) => {
    const { state, reason, setAside, counts } = await crawl.status();
    expect([state, reason, counts.failed + counts.redirected]).toEqual(['paused', 'signedOut', 0]);
    return setAside[0].sentence;
  };

  test.each([
    ['a redirect to the form', redirect('/enter?next=1')],
    ['a redirect elsewhere', redirect('/welcome')],
    ['a 401', reply(401)],
    ['a 403', reply(403)],
    ['the form in place of the page', text(loginForm())],
  ])('loses no page to sessions that end with %s', async (_, turnAway) => {
    const members = await serveMembersSite({ links, lasts: 7, turnAway });
    const crawl = await engine.crawl([members.seed], members.login());
    expect(await crawl.outcomes(members.origin)).toEqual(titled(['/', ...links]));
    expect(members.posts).toBeLessThan(8);
    expect(members.site.paths()).not.toContain('/logout');
    expect(JSON.stringify(await crawl.status())).not.toMatch(/pa55|s3ss/);
  });

  test('gives closed and moved pages their rows, without signing in again', async () => {
    const routes = { '/admin': reply(401), '/staff': redirect('/enter'), '/old': redirect('/a') };
    const members = await serveMembersSite({ links: Object.keys(routes), routes });
    const crawl = await engine.crawl([members.seed], members.login());
    const expected = { '/admin': 'http_401', '/staff': 'redirected', '/old': 'redirected', '/a': '/a' };
    expect(await crawl.outcomes(members.origin)).toMatchObject(expected);
    expect(members.posts).toBe(1);
  });

  test('goes on past links that end the session, and do not say so', async () => {
    const exits = ['/bye', '/ciao', '/adieu'];
    const members = await serveMembersSite({ links: [...exits, ...links] });
    for (const exit of exits)
      members.site.routes[exit] = (...exchange) => (members.sessions.clear(), redirect('/enter')(...exchange));
    const crawl = await engine.crawl([members.seed], members.login());
    expect(await crawl.outcomes(members.origin)).toMatchObject({ ...titled(links), '/bye': 'redirected' });
  });

  test('tries a wrong password twice in all, and goes on with a new one', async () => {
    const members = await serveMembersSite();
    const crawl = await engine.crawl([members.seed], members.login('wrong'));
    expect(await troubleOf(crawl)).toMatch(/Could not sign in .* password may be wrong/);
    await resumeCrawl(engine, crawl.crawl);
    await troubleOf(await crawl.finish());
    expect(members.posts).toBe(2);
    await changeSettings(engine, crawl.crawl, { loginField: members.login().loginField });
    expect(await (await crawl.finish()).outcomes(members.origin)).toEqual(titled(['/', '/a', '/b']));
  });

  test('tries the same password again after `retry`', async () => {
    const members = await serveMembersSite();
    members.password = 'locked';
    const crawl = await engine.crawl([members.seed], members.login());
    members.password = PASSWORD;
    await retryAndWatch(engine, crawl.crawl, {});
    await resumeCrawl(engine, crawl.crawl);
    expect((await (await crawl.finish()).status()).counts.done).toBe(3);
  });

  test('counts an attempt whose fetcher died', async () => {
    const members = await serveMembersSite({ routes: { '/session': inTurn(() => {}, reply(403)) } });
    const posts = () => members.site.paths().filter((path) => path === '/session').length;
    const crawl = await engine.start([members.seed], members.login('wrong'));
    await expect.poll(posts).toBe(1);
    await engine.killAndRestart();
    await expect.poll(async () => (await crawl.current()).state).toBe('paused');
    expect(posts()).toBe(2);
  });

  test('stops at a site that seems to take any password', async () => {
    const routes = { '/': page('/', ...links), '/session': redirect('/') };
    const members = await serveMembersSite({ routes });
    const crawl = await engine.crawl([members.seed], members.login('wrong'));
    expect(await troubleOf(crawl)).toMatch(/still asked to sign in/);
    expect(members.site.paths().filter((path) => path === '/session')).toHaveLength(2);
  });

  test('counts an attempt that the site answers with 429', async () => {
    const members = await serveMembersSite({ routes: { '/session': reply(429, { 'retry-after': '0' }) } });
    expect(await troubleOf(await engine.crawl([members.seed], members.login('wrong')))).toMatch(/sent 2 times/);
    expect(members.site.paths().filter((path) => path === '/session')).toHaveLength(2);
  });

  test('asks for no excluded page after the form', async () => {
    const members = await serveMembersSite();
    const crawl = await engine.crawl([`${members.origin}/a`], { ...members.login(), exclude: ['\\d/$'] });
    expect(await crawl.outcomes(members.origin)).toEqual(titled(['/a']));
    expect(members.site.paths()).not.toContain('/');
  });

  test('waits for a sign-in page that is away', async () => {
    const members = await serveMembersSite();
    members.site.routes['/enter'] = inTurn(reply(502), members.site.routes['*']);
    const crawl = await engine.crawl([members.seed], members.login());
    expect(await crawl.outcomes(members.origin)).toEqual(titled(['/', '/a', '/b']));
  });

  test('sends the password to no other origin, and in no URL', async () => {
    const other = await serveSite({});
    for (const [routes, cause] of [
      [{ '/enter': text(loginForm('', `method=post action=${other.origin}/`)) }, 'which --login does not name'],
      [{ '/session': reply(307, { location: other.seed }) }, 'which --login does not name'],
      [{ '/enter': redirect(other.seed) }, 'on another host'],
      [{ '/enter': text(loginForm('', 'action=/session')) }, 'sent by GET'],
      [{ '/enter': page('No form') }, 'no form with a password field'],
      [{ '/robots.txt': text('User-agent: *\nDisallow: /enter', 'text/plain') }, '--ignore-robots'],
    ]) {
      const members = await serveMembersSite({ routes });
      expect(await troubleOf(await engine.crawl([members.seed], members.login()))).toContain(cause);
      expect(members.site.paths().join()).not.toContain('pa55');
    }
    expect(other.requests).toEqual([]);
  });

  test('spends no attempt on fields that do not fit the form', async () => {
    const members = await serveMembersSite();
    const crawl = await engine.crawl([members.seed], { ...members.login(), loginField: ['name=a', 'password=b'] });
    expect(await troubleOf(crawl)).toContain('no field "name"; it has "token", "user", "password"');
    await changeSettings(engine, crawl.crawl, { loginField: ['password=b'] });
    expect(await troubleOf(await crawl.finish())).toContain('field "user"');
    expect(members.posts).toBe(0);
    const moved = changeSettings(engine, crawl.crawl, { login: 'http://other.localhost/' });
    await expect(moved).rejects.toThrow('given for another site');
  });
});
