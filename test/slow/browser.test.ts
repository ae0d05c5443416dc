import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { commandLine } from '../support/cli.ts';
import { sharedServers } from '../support/fleet.ts';
import { hasServers } from '../support/servers.ts';
import { markup, page as titled, serveSite, text } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';

const HOSTILE = '<img src=x onerror=alert(1)>"><script>alert(2)</script> markup';

describe.skipIf(!hasChromium)('in a browser', () => {
  const open = useBrowser();

  test('a user starts a crawl, watches it, pauses it, searches it and asks why', async () => {
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /private'),
      '/': titled(
        HOSTILE.replaceAll('<', '&lt;'),
        '/private',
        ...Array.from({ length: 2000 }, (_, index) => `/${index}`),
      ),
      '*': (response, { url }) => response.end(markup(`圖書館 第${url!.slice(1)}頁`)),
    });
    const { url } = await commandLine().serve('serve', '--allow-private');
    const { page, faults, figure } = await open(url);
    await page.getByText('There is no crawl yet').waitFor();
    await page.getByLabel('Seeds, one URL a line').fill(site.seed);
    await page.getByLabel('Name').fill('library');
    await page.getByLabel('Delay').fill('100');
    await page.keyboard.press('Enter');
    expect(await page.getByRole('alert').innerText()).toMatch(/^Delay: /);
    await page.getByLabel('Delay').fill('100ms');
    await page.keyboard.press('Enter');

    await page.waitForURL('**/crawls/library');
    const first = await figure('Done');
    await expect.poll(() => figure('Done')).toBeGreaterThan(first + 25);
    await page.locator('canvas').nth(1).waitFor();
    await page.getByRole('button', { name: 'Pause' }).click();
    await page.getByRole('button', { name: 'Resume' }).waitFor();

    await page.getByRole('link', { name: 'robots_disallowed' }).click();
    await page.getByRole('link', { name: `${site.origin}/private` }).click();
    await page.getByText('forbids it: Disallow: /private').first().waitFor();
    await page.getByLabel('URL').fill(`${site.origin}/1999`);
    await page.getByRole('button', { name: 'Ask why' }).click();
    await page.getByText('It is queued. The crawl is paused.').waitFor();

    await page.goto(`${url}/search?q=markup`);
    expect(await page.locator('h3').innerText()).toBe(HOSTILE);
    await page.getByRole('link', { name: 'Details' }).click();
    expect(await page.locator('h1').innerText()).toBe(HOSTILE);
    expect([await page.locator('main img, main script').count(), faults]).toEqual([0, []]);

    const { page: plain } = await open(`${url}/search`, { javaScriptEnabled: false });
    await plain.getByRole('searchbox').fill('图书');
    await plain.getByRole('button', { name: 'Search' }).click();
    await plain.getByRole('link', { name: '10', exact: true }).click();
    const titles = async (number: number) => (
      await plain.locator('.range', { hasText: `to ${10 * number} of` }).waitFor(),
      plain.locator('h3').allInnerTexts()
    );
    const firstPage = await titles(1);
    expect(await plain.locator('h3 mark').allInnerTexts()).toEqual(Array(10).fill('圖書'));
    await plain.getByRole('link', { name: 'Next' }).first().click();
    expect(new Set([...firstPage, ...(await titles(2))]).size).toBe(20);
    await plain.getByRole('link', { name: 'Previous' }).last().click();
    expect(await titles(1)).toEqual(firstPage);
  });

  test('the demo reads all its charsets, fits a phone, and says when its server is gone', async () => {
    const demo = await commandLine().serve('demo');
    const { page, faults } = await open(`${demo.url}/crawls/demo`, {
      viewport: { width: 360, height: 700 },
      colorScheme: 'dark',
    });
    for (const charset of ['UTF-8', 'GBK', 'Big5', 'Shift_JIS', 'KOI8-R', 'windows-1252'])
      await page.getByText(charset, { exact: true }).waitFor();
    for (const path of ['/crawls/demo', '/search?q=музей', '/']) {
      await page.goto(demo.url + path);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    }
    await demo.stop('SIGTERM');
    await page.getByText('These figures are stale').waitFor();
    expect(faults).toEqual([]);
  });

  test.skipIf(!hasServers)('a user signs in and sees Bull Board', async () => {
    const { url } = await (await sharedServers()).cli.serve('serve', '--token', 's3cret');
    const { page, faults } = await open(`${url}/queues`);
    await page.getByLabel('Token').fill('s3cret');
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: 'parse' }).first().waitFor();
    expect(faults).toEqual([]);
  });
});
