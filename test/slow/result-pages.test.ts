// Actions, clicks and screenshots, from the start form to the gallery.
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browser.ts';
import { commandLine } from '../support/cli.ts';
import { serveSite, text } from '../support/site.ts';
import { hasChromium } from '../support/tools.ts';

describe.runIf(hasChromium)('rendered pages on the dashboard', () => {
  const open = useBrowser();

  test("runs the form's actions in order, and shows the clicks and screenshots", async () => {
    const markup = `<title>Ropes</title><input id="word" oninput="document.title = 'Found ' + value">
      <button id="more" onclick="this.replaceWith('More ropes')">More</button>`;
    const site = await serveSite({ '/': text(markup, 'text/html') });
    const { url } = await commandLine().serve('serve', '--allow-private');
    const { page, faults } = await open(url);
    await page.getByText('All settings').click();
    await page.locator('[name=seeds]').fill(site.seed);
    await page.locator('[name=name]').fill('ropes');
    await page.locator('[name=action]').fill('click:#word\nwrite:hemp, tarred\nwait:10ms');
    await page.locator('[name=click]').fill('#more\n#absent');
    await page.locator('[name=screenshots]').check();
    await page.getByRole('button', { name: 'Start' }).click();
    const clicks = () => page.locator('[aria-label=Clicks] td').allInnerTexts();
    await expect.poll(clicks).toEqual(['#more', '1', '0', '#absent', '0', '1']);
    expect(await page.content()).not.toContain('tarred');

    await page.getByRole('link', { name: 'Screenshots' }).click();
    expect(await page.locator('.gallery').innerText()).toMatch(/Found hemp, tarred[^]*#more: 1 click/);
    const width = () => page.locator('.screenshot img').evaluate((image: HTMLImageElement) => image.naturalWidth);
    await expect.poll(width).toBe(1280);
    await page.getByRole('link', { name: site.seed, exact: true }).click();
    await page.waitForURL(/why/);
    await expect.poll(width).toBe(1280);
    expect(faults).toEqual([]);
  });
});
