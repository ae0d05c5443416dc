// What the pages' script must get right while they update under the user's hands.
import { setTimeout } from 'node:timers/promises';
import { changeSettings, pauseCrawl } from '@crawlfleet/client';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { describeEngine } from '../support/engine.ts';
import { page as titled, serveSite } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';
import { servePages } from '../support/visitor.ts';

describe.skipIf(!hasChromium)('in a browser', () => {
  const browse = useBrowser();

  describeEngine('live pages', 'any', (engine) => {
    async function open(path: string) {
      const url = await servePages({ ...engine, access: 'private' });
      return (await browse(url + path, { viewport: { width: 1200, height: 600 } })).page;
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
