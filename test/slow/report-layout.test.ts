import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { commandLine } from '../support/cli.ts';
import { redirect, serveSite, text } from '../support/site.ts';
import { chromiumPath } from '../support/tools.ts';

describe.skipIf(!chromiumPath)('Broken links in a browser', () => {
  const open = useBrowser();

  test('keeps every column in view beside a long text, and on a phone labels the page that holds the link', async () => {
    const site = await serveSite({
      '/': text(`<a href="/moved">${'read the timetable '.repeat(7)}</a><a href="/lost">${'x'.repeat(120)}</a>`),
      '/moved': redirect('/a/long/way/from/where/it/once/was'),
    });
    const cli = commandLine();
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0');
    const { page } = await open(`${(await cli.serve('serve')).url}/crawls/c/reports/broken`);
    expect(await page.locator('tbody tr').count()).toBe(2);
    for (const width of [1280, 800, 390]) {
      await page.setViewportSize({ width, height: 700 });
      const hidden = `(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)(document.querySelector('.scrolls'))`;
      expect(await page.evaluate(hidden), `at ${width} px`).toBe(0);
    }
    expect(await page.evaluate(`getComputedStyle(document.querySelector('td'), '::before').content`)).toBe(
      '"Linked from"',
    );
  });
});
