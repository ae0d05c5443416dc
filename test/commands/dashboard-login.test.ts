// A crawl that signs in, or whose site is away, as its page shows it.
import { getCrawl } from '@crawlfleet/client';
import { expect, test } from 'vitest';
import { describeEngine } from '../support/engine.ts';
import { PASSWORD, serveMembersSite } from '../support/members-site.ts';
import { inTurn, page, reply, serveSite } from '../support/site.ts';
import { servePages, Visitor } from '../support/visitor.ts';

describeEngine("a crawl's page", 'any', (engine) => {
  const visit = async () => new Visitor(await servePages({ ...engine, access: 'private' }));

  async function stopped(visitor: Visitor, name: string) {
    await expect.poll(async () => (await getCrawl(engine, name)).state).not.toBe('running');
    return visitor.open(`/crawls/${name}`);
  }

  test('takes a new password after a wrong one, and shows neither', async () => {
    const [members, visitor] = await Promise.all([serveMembersSite(), visit()]);
    const { login, loginField } = members.login('hush');
    const form = { name: 'wrong', seeds: members.seed, delay: '0', login, loginField: loginField.join('\r\n') };
    await visitor.open('/crawls', form);
    const refused = await stopped(visitor, 'wrong');
    expect(refused.text('#overview')).toMatch(/Signed out Could not sign in at .*the password may be wrong/);
    expect(refused.text()).not.toMatch(/circuit breaker/i);
    expect(refused.text('#overview')).not.toContain('--login-field');
    expect(refused.$('#login').serializeArray()).toEqual([
      { name: 'field.user', value: '' },
      { name: 'field.password', value: '' },
    ]);

    const correct = (fields: Record<string, string>) => visitor.open('/crawls/wrong/login', fields);
    const same = await correct({ 'field.user': '', 'field.password': 'hush' });
    expect(same.text('#refusal')).toBe('Nothing was changed: no field has a new value.');
    expect((await correct({ 'field.pin': '1' })).text('#refusal')).toContain('no sign-in field named pin');
    expect(members.posts).toBe(2);

    await correct({ 'field.user': '', 'field.password': PASSWORD });
    const done = await stopped(visitor, 'wrong');
    expect(done.text('#overview')).toMatch(/finished .*Done 3 /);
    expect(done.text('#overview')).toContain(`The crawl signed in at ${login}`);
    for (const { bytes } of [refused, same, done]) expect(bytes.toString()).not.toMatch(/hush|pa55|clerk/);
  });

  test('tries the same values again only when asked to', async () => {
    const [members, visitor] = await Promise.all([serveMembersSite(), visit()]);
    members.password = 'locked';
    const { name } = (await engine.crawl(members.seed, members.login())).crawl;
    members.password = PASSWORD;
    await visitor.open(`/crawls/${name}/resume`, {});
    const again = (await stopped(visitor, name)).$('form:contains(Try the same values again)').attr('action')!;
    expect(members.posts).toBe(2);
    await visitor.open(again, {});
    expect((await stopped(visitor, name)).text('#overview')).toMatch(/finished .*Done 3 /);
    expect((await visitor.open(again, {})).status).toBe(409);
  });

  test('asks for a fresh cookie when the given one has ended', async () => {
    const [members, visitor] = await Promise.all([serveMembersSite(), visit()]);
    members.sessions.set('given', 1);
    const { name } = (await engine.crawl(members.seed, { cookie: ['auth=given'] })).crawl;
    const { text, $ } = await stopped(visitor, name);
    expect(text('#overview')).toMatch(/Signed out The crawl is signed out of .*Give it a fresh cookie/);
    expect([$('#login').length, text().includes('Open circuit breakers')]).toEqual([0, false]);
  });

  test('tells a site that is away from an open circuit breaker', async () => {
    const site = await serveSite({ '/': inTurn(page('home', '/a'), reply(502)), '/a': reply(502) });
    const { name } = (await engine.crawl(site.seed, { retries: 0, outageWait: 1000 })).crawl;
    const { text } = await stopped(await visit(), name);
    expect(text('#overview')).toContain(`Sites that are away ${site.origin} is away.`);
    expect(text('#overview')).toContain('Their URLs stay queued. Resume tries them again.');
    const host = await (await visit()).open(`/crawls/${name}/hosts/${site.host}`);
    expect(host.text()).toMatch(/Errors URLs in the queue wait to be tried again, after site_away: .*502/);
    expect(text()).not.toMatch(/circuit breaker/i);
  });
});
