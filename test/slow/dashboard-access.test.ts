// The dashboard as it is deployed, and for people without a mouse, a wide screen or JavaScript.
import fs from 'node:fs';
import http from 'node:http';
import type { Locator, Page } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { makeCertificate } from '../support/certificates.mjs';
import { createDatabase } from '../support/databases.ts';
import { fleetOn, quickCommandLine, sharedServers } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { hasServers, startRedis } from '../support/servers.ts';
import { ADDRESS, markup, page as titled, reply, serveSite, text, type Route } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';
import { Visitor } from '../support/visitor.ts';

const TOKEN = 's3cret';
const PHONE = { viewport: { width: 390, height: 800 } };

/** At a delay of 100 ms, it outlasts a test. */
function serveLargeSite(host?: string) {
  const paths = Array.from({ length: 2000 }, (_, index) => `/${index}`);
  const routes: Record<string, Route> = {
    '/robots.txt': text('User-agent: *\nDisallow: /private'),
    '/': titled('harbour home', '/gone', '/private', `/${'long'.repeat(40)}`, ...paths),
    '/gone': reply(404),
    '*': (response, { url }) => response.end(markup(`harbour ${url}`)),
  };
  return serveSite(routes, { host });
}

async function serveWithToken() {
  return (await (await quickCommandLine()).serve('serve', '--allow-private', '--token', TOKEN)).url;
}

/** Passes each request to the server that `choose` gives. Gives its own origin. */
async function serveTlsProxy(choose: () => string, changesHost = false) {
  const forward: Route = (response, request) => {
    const url = choose();
    const headers = { ...request.headers, ...(changesHost && { host: new URL(url).host }) };
    const upstream = http.request(url + request.url, { method: request.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(upstream.on('error', () => response.destroy()));
  };
  const tls = makeCertificate(scratchFolder(), 'proxy', { hosts: [ADDRESS] });
  return (await serveSite({ '*': forward }, { host: ADDRESS, tls })).origin;
}

async function signIn(page: Page) {
  await page.getByLabel('Token').fill(TOKEN);
  await page.keyboard.press('Enter');
}

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).first();
const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true }).first();
const field = (page: Page, name: string) => page.locator(`[name=${name}]:visible`).first();

/** What reaches past the screen's edge, of the page, its controls, its states and its cells. */
const OFF_SCREEN = `[...document.querySelectorAll('body, main :is(a, button, input, select, td, dd, .badge), header *')]
  .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > 390.5)
  .map((each) => each.outerHTML.slice(0, 120))
  .concat(document.documentElement.scrollWidth > 390 ? ['the page'] : [])`;

describe.skipIf(!hasChromium)('the dashboard', () => {
  const open = useBrowser();

  test.skipIf(!hasServers)('of a fleet guards every page, fits a phone, and says when Redis is away', async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const { cli } = fleetOn(await createDatabase(), redis.url);
    for (const role of ['scheduler', 'fetcher', 'parser']) cli.start(role);
    const { url } = await cli.serve('serve', '--allow-private', '--token', TOKEN);
    const site = await serveLargeSite(`${'a-long-host-name'.repeat(3)}.localhost`);
    const name = 'a_long_name'.repeat(9);
    const visitor = new Visitor(url);
    await visitor.signIn(TOKEN);
    await visitor.open('/crawls', { seeds: site.seed, name, delay: '100ms' });
    await cli.run('ban', `${'a-banned-host'.repeat(4)}.localhost`);
    await expect.poll(async () => (await visitor.open('/search?q=harbour')).text('.range')).toMatch(/^1 to 20/);

    const pages = await visitor.walk('/', '/search?q=harbour');
    const paths = pages.map(({ path }) => path);
    expect(paths).toEqual(expect.arrayContaining(['/queues', '/bans', `/crawls/${name}`]));
    expect(pages.filter(({ status }) => status !== 200).map(({ path }) => path)).toEqual([]);
    for (const path of paths) expect((await new Visitor(url).open(path)).text('h1'), path).toBe('Sign in');

    const { page, faults } = await open(`${url}/queues`, PHONE);
    await signIn(page);
    await page.getByText('parse', { exact: true }).filter({ visible: true }).first().waitFor();
    await link(page, '← Dashboard').click();
    await button(page, 'Pause').waitFor();
    for (const path of paths.filter((each) => !/^\/(?:api|queues)/.test(each))) {
      await page.goto(url + path);
      expect(await page.evaluate(OFF_SCREEN), path).toEqual([]);
    }
    expect(faults).toEqual([]);

    await link(page, 'Queues').click();
    await link(page, '← Dashboard').waitFor();
    await redis.down();
    await page.getByText('Check that Redis is running').first().waitFor();
    await page.reload();
    expect(await page.getByRole('alert').innerText()).toMatch(
      /^Cannot use Redis at .*: the connection is lost\. Crawls/,
    );
    await link(page, 'Dashboard').click();
    await link(page, name).waitFor();
    await redis.up();
    await expect.poll(async () => (await visitor.open('/queues/api/queues')).status).toBe(200);
  });

  test.each(['keeps', 'changes'])('signs in and out behind a TLS proxy that %s Host', async (treatment) => {
    const url = await serveWithToken();
    const origin = await serveTlsProxy(() => url, treatment === 'changes');
    const { page, faults } = await open(`${origin}/search?q=harbour`, { ignoreHTTPSErrors: true });
    await signIn(page);
    await page.getByRole('searchbox').waitFor();
    expect(page.url()).toBe(`${origin}/search?q=harbour`);
    const [cookie] = await page.context().cookies();
    expect(cookie).toMatchObject({ secure: true, httpOnly: true, sameSite: 'Lax' });

    const otherTab = await page.context().newPage();
    await otherTab.goto(origin);
    await button(page, 'Sign out').click();
    await page.getByText('You are signed out.').waitFor();
    await otherTab.getByLabel('Token').waitFor();
    const replayed = await fetch(url, { headers: { cookie: `${cookie.name}=${cookie.value}` } });
    expect([replayed.status, await page.context().cookies(), faults]).toEqual([401, [], []]);
  });

  test.skipIf(!hasServers)('on two servers behind a TLS proxy has one sign-in', async () => {
    const [{ cli }, site] = await Promise.all([sharedServers(), serveLargeSite()]);
    const serve = () => cli.serve('serve', '--allow-private', '--token', TOKEN);
    const [first, second] = [await serve(), await serve()];
    let inTurn = [first];
    let requests = 0;
    const origin = await serveTlsProxy(() => inTurn[requests++ % inTurn.length].url);
    const { page, faults } = await open(origin, { ignoreHTTPSErrors: true });
    await signIn(page);
    await field(page, 'seeds').fill(site.seed);
    const [cookie] = await page.context().cookies();
    expect(cookie.secure).toBe(true);

    inTurn = [first, second];
    await field(page, 'name').fill('shared');
    await button(page, 'Start').click();
    await button(page, 'Pause').click();
    await page.getByText('Paused shared.').waitFor();

    const headers = { cookie: `${cookie.name}=${cookie.value}` };
    const statuses = () => Promise.all([first, second].map(async ({ url }) => (await fetch(url, { headers })).status));
    expect(await statuses()).toEqual([200, 200]);
    inTurn = [second];
    await button(page, 'Sign out').click();
    await page.getByText('You are signed out.').waitFor();
    expect([await statuses(), faults]).toEqual([[401, 401], []]);
  });

  test('works by the keyboard alone', async () => {
    const [url, site] = await Promise.all([serveWithToken(), serveLargeSite()]);
    const { page, faults } = await open(`${url}/sign-in`);
    const { keyboard } = page;
    async function tabTo(target: Locator) {
      await target.waitFor();
      const focused = target.and(page.locator(':focus-visible'));
      for (let presses = 0; presses < 150 && (await focused.count()) === 0; presses++) await keyboard.press('Tab');
      expect(await focused.count()).toBe(1);
    }
    const type = (name: string, value: string) => tabTo(field(page, name)).then(() => keyboard.type(value));
    const press = (target: Locator) => tabTo(target).then(() => keyboard.press('Enter'));

    await type('token', `${TOKEN}\n`);
    await press(link(page, 'Skip to the content'));
    await type('seeds', site.seed);
    await type('name', 'keys');
    await type('delay', '100ms\n');
    await page.waitForURL('**/crawls/keys*');
    await tabTo(button(page, 'Pause'));
    // The focus must outlast the page's updates.
    await expect
      .poll(() => page.locator('dt:text-is("Done") + dd').first().innerText().then(Number))
      .toBeGreaterThan(25);
    await keyboard.press('Enter');
    await button(page, 'Resume').waitFor();
    await press(link(page, 'Search'));
    await type('q', 'harbour\n');
    await press(link(page, '10'));
    await page.locator('.range', { hasText: '1 to 10 of' }).waitFor();
    await press(link(page, 'Details'));
    await page.waitForURL('**/why?*');
    await press(button(page, 'Sign out'));
    await page.getByText('You are signed out.').waitFor();
    expect(faults).toEqual([]);
  });

  test('works without JavaScript', async () => {
    const [url, site] = await Promise.all([serveWithToken(), serveLargeSite()]);
    const { page } = await open(url, { javaScriptEnabled: false });
    await signIn(page);
    await field(page, 'seeds').fill(site.seed);
    await field(page, 'name').fill('plain');
    await field(page, 'delay').fill('100ms');
    await button(page, 'Start').click();
    await expect.poll(() => site.paths().length).toBeGreaterThan(15);
    await button(page, 'Pause').click();
    await button(page, 'Resume').waitFor();
    await button(page, 'Ban').click();
    await link(page, 'Bans').click();
    await button(page, 'Unban').click();
    await button(page, 'Unban').waitFor({ state: 'detached' });

    await page.goto(`${url}/crawls/plain`);
    await button(page, 'Download rows').waitFor();
    await page.context().clearCookies();
    await button(page, 'Download rows').click();
    const [download] = await Promise.all([page.waitForEvent('download'), signIn(page)]);
    expect(fs.readFileSync(await download.path(), 'utf8')).toContain('harbour home');
    await link(page, 'Search').click();
    await page.getByRole('searchbox').fill('harbour home');
    await button(page, 'Search').click();
    await link(page, 'Details').click();
    await page.getByRole('heading', { name: 'harbour home' }).first().waitFor();
    await button(page, 'Sign out').click();
    await page.getByText('You are signed out.').waitFor();
  });
});
