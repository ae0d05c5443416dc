// What the pages' script must get right while they update under the user's hands.
import { setTimeout } from 'node:timers/promises';
import { cancelCrawl, changeSettings, pauseCrawl, resumeCrawl } from '@crawlfleet/client';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { describeEngine } from '../support/engine.ts';
import { page as titled, serveSite } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';
import { servePages } from '../support/visitor.ts';

describe.skipIf(!hasChromium)('in a browser', () => {
  const browse = useBrowser();

  describeEngine('live pages', 'any', (engine) => {
    async function open(path: string, options: BrowserContextOptions = {}) {
      const url = await servePages({ ...engine, access: 'private' });
      return (await browse(url + path, { viewport: { width: 1200, height: 600 }, ...options })).page;
    }
    const seed = async () => (await serveSite({ '/': titled('home') })).seed;
    /** The second request is made after the answer to the first has been applied. */
    async function updated(page: Page) {
      for (const _ of [1, 2]) await page.waitForRequest((request) => 'x-live-update' in request.headers());
    }

    test('Delete ends on the dashboard, though an update finds the crawl gone first', async () => {
      const { crawl } = await engine.crawl(await seed());
      const page = await open(`/crawls/${crawl.name}`);
      page.on('dialog', (dialog) => dialog.accept());
      await page.route('**/delete', async (route) => {
        const response = await route.fetch({ maxRedirects: 0 });
        await setTimeout(3500);
        await route.fulfill({ response });
      });
      await page.getByRole('button', { name: 'Delete' }).click();
      await page.getByText(`Deleted ${crawl.name}.`).waitFor();
      await page.reload();
      expect(await page.getByText('Deleted').count()).toBe(0);
    });

    test('a refused form keeps its text and the page its updates, and a double click posts once', async () => {
      const page = await open('/');
      await page.getByLabel('Seeds, one URL a line').fill(await seed());
      await page.getByLabel('Delay').fill('100');
      await page.keyboard.press('Enter');
      await page.locator('#refusal').waitFor();
      const { crawl } = await engine.crawl(await seed());
      await page.getByRole('link', { name: crawl.name, exact: true }).waitFor();
      expect(await page.getByLabel('Delay').inputValue()).toBe('100');

      let posts = 0;
      await page.route('**/crawls', async (route) => {
        posts += 1;
        await setTimeout(500);
        await route.continue();
      });
      await page.getByLabel('Delay').fill('100ms');
      await page.evaluate(`{
        const start = document.querySelector('#start button');
        start.click();
        setTimeout(() => start.click(), 100);
      }`);
      await page.waitForURL('**/crawls/*');
      expect(posts).toBe(1);
    });

    /** It runs until it is stopped. */
    const endless = async () => engine.start((await serveSite({ '*': titled('a', '/b') })).seed, { delay: 600_000 });

    test.for([true, false])('a double click on Resume does not pause, with scripts: %s', async (javaScriptEnabled) => {
      const crawl = await endless();
      const page = await open(`/crawls/${crawl.crawl.name}`, { javaScriptEnabled });
      await page.getByRole('button', { name: 'Pause' }).click();
      await page.getByRole('button', { name: 'Resume' }).click({ trial: true });
      // With the page's animations stopped, the second click comes in time on any machine.
      const session = await page.context().newCDPSession(page);
      await session.send('Animation.enable');
      await session.send('Animation.setPlaybackRate', { playbackRate: 0 });
      await page.getByRole('button', { name: 'Resume' }).click();
      const pause = page.getByRole('button', { name: 'Pause' });
      await pause.waitFor();
      await page.waitForLoadState();
      await pause.click({ force: true });
      await session.send('Animation.setPlaybackRate', { playbackRate: 1 });
      await pause.click({ trial: true });
      expect((await crawl.current()).state).toBe('running');
    });

    test('the focus on Pause outlasts updates, and does not pass to Recrawl', async () => {
      const { crawl } = await endless();
      const page = await open(`/crawls/${crawl.name}`);
      await page.getByRole('button', { name: 'Pause' }).focus();
      await updated(page);
      expect(await page.locator(':focus').allInnerTexts()).toEqual(['Pause']);
      await cancelCrawl(engine, crawl);
      await page.getByRole('button', { name: 'Recrawl' }).waitFor();
      expect(await page.locator(':focus').allInnerTexts()).toEqual([]);
    });

    test.for(['/crawls/NAME', '/'])('a notice on %s goes when the state has changed since', async (path) => {
      const { crawl } = await endless();
      const page = await open(path.replace('NAME', crawl.name));
      await page.locator(`form[action="/crawls/${crawl.name}/pause"] button`).click();
      const notice = page.getByText(`Paused ${crawl.name}.`);
      await notice.waitFor();
      await updated(page);
      expect(await notice.count()).toBe(1);
      await resumeCrawl(engine, crawl);
      await notice.waitFor({ state: 'detached' });
      await cancelCrawl(engine, crawl);
    });

    test.for(['without', 'with'])('the Save bar %s a refusal covers no focused field on a phone', async (refusal) => {
      const { crawl } = await engine.crawl(await seed());
      const page = await open(`/crawls/${crawl.name}/settings`, { viewport: { width: 390, height: 640 } });
      if (refusal === 'with') {
        await page.locator('[name=header]').fill('A: b');
        // Its refusal is one of the longest.
        await page.locator('[name=loginField]').fill('user=clerk');
        await page.locator('[name=login]').fill(await seed());
        await page.keyboard.press('Enter');
        await page.locator('#refusal').waitFor();
      }
      const fields = page.locator('.field :is(input:not([type=hidden]), select, textarea)');
      await fields.first().focus();
      const covered = [];
      for (let left = await fields.count(); left > 0; left--) {
        const name = await page.evaluate(`{
          const [field, bar] = [document.activeElement, document.querySelector('.save')];
          field.getBoundingClientRect().bottom > bar.getBoundingClientRect().top && field.name;
        }`);
        if (name) covered.push(name);
        await page.keyboard.press('Tab');
      }
      expect(covered).toEqual([]);
    });

    test('settings follow a change made elsewhere, until the user edits them', async () => {
      const { crawl } = await engine.crawl(await seed());
      const page = await open(`/crawls/${crawl.name}`);
      await changeSettings(engine, crawl, { timeout: 7000 });
      await page.locator('#settings').getByText('7s').waitFor();
      await page.getByRole('link', { name: 'Change settings' }).click();
      await page.getByLabel('Retries').waitFor();
      await changeSettings(engine, crawl, { retries: 9 });
      await expect.poll(() => page.getByLabel('Retries').inputValue()).toBe('9');
      await page.getByLabel('Retries').fill('1');
      await page.getByRole('heading', { name: 'Settings' }).click();
      await updated(page);
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByText('Changed --retries.').waitFor();
    });

    test('the row under the pointer stays there, and its figures stay live', async () => {
      const first = await engine.start(await seed(), { delay: 60_000 });
      const page = await open('/');
      const row = page.locator(`#crawl-${first.crawl.name}`);
      await row.hover();
      const top = (await row.boundingBox())!.y;
      const { crawl } = await engine.crawl(await seed());
      await pauseCrawl(engine, first.crawl);
      await row.getByRole('button', { name: 'Resume' }).waitFor();
      await page.locator(`#crawl-${crawl.name}`).waitFor();
      expect(Math.abs((await row.boundingBox())!.y - top)).toBeLessThan(2);
      // An update takes this away, so the page shrinks above the row, where it cannot scroll any further.
      await page.evaluate(
        `document.querySelector('#crawls h2').insertAdjacentHTML('afterend', '<p id="extra">Extra</p>')`,
      );
      await row.hover();
      const lower = (await row.boundingBox())!.y;
      await page.locator('#extra').waitFor({ state: 'detached' });
      expect(Math.abs((await row.boundingBox())!.y - lower)).toBeLessThan(2);
      await page.mouse.move(0, 0);
      await expect.poll(() => page.locator('#crawls tbody tr').first().getAttribute('id')).toBe(`crawl-${crawl.name}`);
    });
  });
});
