import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { commandLine } from '../support/cli.ts';
import { page as titled, reply, serveSite, text, type Route } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';

describe.skipIf(!hasChromium)('the page of why', () => {
  const open = useBrowser();

  async function crawlAndServe(seed: string) {
    const cli = commandLine();
    await cli.run('crawl', seed, '--name', 'c', '--delay', '0', '--retries', '0');
    return `${(await cli.serve('serve', '--allow-private')).url}/crawls/c`;
  }

  test('says that its button ran, and follows the URL until it is fetched', async () => {
    let isMended = false;
    const answers: (() => void)[] = [];
    const held: Route = (response, request, visit) => {
      if (isMended) answers.push(() => titled('Found', '/more')(response, request, visit));
      else reply(404)(response, request, visit);
    };
    const other = await serveSite({ '/p': held });
    const site = await serveSite({ '/': titled('home', `${other.origin}/p`, '/b'), '/b': held });
    const { page, faults } = await open(`${await crawlAndServe(site.seed)}/why`);
    isMended = true;
    for (const typed of [`${other.origin}/p`, '/b']) {
      await page.getByLabel('URL or path').fill(typed);
      await page.getByRole('button', { name: 'Ask why' }).click();
      await page.getByRole('button', { name: 'Do this now' }).click();
      await page.getByText(/^Done: /).waitFor();
      await page.getByText('It is queued.').waitFor();
      await expect.poll(() => answers).toHaveLength(1);
      answers.pop()!();
      await page.getByRole('heading', { name: 'Found' }).waitFor();
      expect(await page.getByText('It is queued.').count()).toBe(0);
    }
    expect([other.paths(), faults]).toEqual([['/p'], []]);
  });

  test('shows a URL in a legacy charset as search does', async () => {
    const gbk = text('<title>weather</title><a href=/%D6%D0%CE%C4>a</a>', 'text/html; charset=gbk');
    const crawl = await crawlAndServe((await serveSite({ '*': gbk })).seed);
    const { page } = await open(new URL('/search?q=中文', crawl).href);
    await page.getByRole('link', { name: 'Details' }).click();
    await page.waitForURL('**/why?*');
    expect(await page.locator('main').innerText()).not.toContain('%D6');
    await page.getByRole('link', { name: 'Read as Markdown' }).click();
    await page.getByRole('link', { name: /← .*\/中文/ }).waitFor();
    await page.goto(`${crawl}/pages`);
    await page.getByRole('link', { name: '/中文' }).waitFor();
  });
});
