// --click and --screenshots, in real Chromium.
import fs from 'node:fs';
import path from 'node:path';
import { silentLog } from '@crawlfleet/model';
import { Renderer, type RenderJob } from '@crawlfleet/render';
import { WARCParser } from 'warcio';
import { afterAll, describe, expect, test } from 'vitest';
import { commandLine } from '../support/cli.ts';
import { quickCommandLine } from '../support/fleet.ts';
import { scratchFolder } from '../support/scratch.ts';
import { serveSite, text } from '../support/site.ts';
import { chromiumPath, hasChromium } from '../support/tools.ts';

const ORIGIN = 'http://shop.localhost';
const renderer = new Renderer({ executable: chromiumPath!, log: silentLog, concurrency: 2 });
afterAll(() => renderer.close());

async function render(html: string, click: string[], more: Partial<RenderJob> = {}) {
  const job = { context: 'shop', url: `${ORIGIN}/`, status: 200, headers: [], cookies: [], userAgent: 'test' };
  const fetch = async () => ({ refused: 'It is not allowed.' });
  const result = await renderer.render({
    ...job,
    html: `<!doctype html>${html}`,
    click,
    timeoutMs: 60_000,
    fetch,
    ...more,
  });
  const dom = 'dom' in result ? result.dom.replace(/<script>.*?<\/script>/gs, '') : '';
  return { ...result, dom, links: Array.from(dom.matchAll(/<a href="([^"]*)"/g), ([, href]) => href) };
}

const BANNER = `<div id="banner" style="position:fixed;inset:0;background:#eee">We use cookies. <a href="/privacy">Why</a>
  <button id="agree" onclick="banner.remove()">Agree</button></div>`;

/** Shows `pages` pages of two rows. `draw` is given their ids. */
const list = (draw: string, pages = 3) => `<title>List</title><h1>Ropes</h1><div><ul id="list"></ul></div>
  <div><button id="more">More</button></div><script>let n = 0;
  const row = (id) => '<li><a href="item/' + id + '">Rope ' + id + '</a> <b>In stock</b></li>';
  (more.onclick = () => { const ids = [2 * n, 2 * n + 1]; ${draw}; more.disabled = ++n === ${pages}; })()</script>`;
const ITEMS = [0, 1, 2, 3, 4, 5].map((id) => `item/${id}`);

describe.runIf(hasChromium)('clicking', () => {
  test.each([
    ['grows', `list.innerHTML += ids.map(row).join('')`],
    ['turns', `list.innerHTML = ids.map(row).join('')`],
    [
      'turns by reusing its nodes',
      `n ? ids.forEach((id, at) => { const a = list.children[at].firstChild; a.setAttribute('href', 'item/' + id); a.firstChild.data = 'Rope ' + id })
         : list.innerHTML = ids.map(row).join('')`,
    ],
  ])('a list that %s is kept with each row once, whole and in order', async (_, draw) => {
    const page = await render(list(draw) + BANNER, ['#more', '#agree']);
    expect(page.links).toEqual([...ITEMS, `${ORIGIN}/privacy`]);
    expect(page.dom.match(/<li><a [^>]*>Rope \d<\/a> <b>In stock<\/b><\/li>/g)).toHaveLength(6);
    expect(page.dom.match(/<h1>|<ul|We use cookies/g)).toEqual(['<h1>', '<ul']);
    expect(page).toMatchObject({ truncated: false, notes: [], clicks: [{ clicks: 2 }, { clicks: 1 }] });
  });

  test('links keep their targets, and the page its title, when a pager changes the address', async () => {
    const draw = `if (n) { history.pushState(0, '', '/p' + n + '/'); document.title = n } list.innerHTML = ids.map(row).join('')`;
    const { dom, links } = await render(list(draw), ['#more']);
    const base = /<base href="(.*?)"/.exec(dom)?.[1];
    const paths = ['/item/0', '/item/1', '/p1/item/2', '/p1/item/3', '/p2/item/4', '/p2/item/5'];
    expect(links.map((href) => new URL(href, base).pathname)).toEqual(paths);
    expect(dom).toContain('<title>List</title>');
  });

  test('ends when nothing new comes, though the button is drawn anew or the list starts over', async () => {
    const redrawn = `<p id="p"><button onclick="p.innerHTML += ''">Go</button></p>`;
    expect(await render(redrawn, ['button'])).toMatchObject({ truncated: false, clicks: [{ clicks: 1 }] });
    const round = await render(list(`list.innerHTML = ids.map((id) => row(id % 6)).join('')`, 0), ['#more']);
    expect(round).toMatchObject({ links: ITEMS, truncated: false, clicks: [{ clicks: 3 }] });
  });

  test('opens each match, and what --wait-for waits for may lie behind one', async () => {
    const panel = (id) => `<p><button onclick="this.outerHTML = '<i id=${id}>Answer ${id}</i>'">Open</button></p>`;
    const page = await render(panel('a') + panel('b'), ['button'], { waitFor: '#b' });
    expect([page.dom.match(/Answer ./g), page.truncated]).toEqual([['Answer a', 'Answer b'], false]);
  });

  test('reaches a button within the match, as a mouse does', async () => {
    const html = `<span class="next"><button onclick="this.outerHTML = '<a href=/rope>Rope</a>'">Next</button></span>`;
    expect((await render(html, ['.next'])).links[0]).toBe('/rope');
  });

  test('a click that leaves the page is a link, and no form is posted', async () => {
    const html = `<button id="go" onclick="location = '/next'">Next</button><form method="post" action="/buy"><button id="buy">Buy</button></form>`;
    expect(await render(html, ['#go', '#buy'])).toMatchObject({
      links: [`${ORIGIN}/next`],
      notes: [`The form that the page submitted to ${ORIGIN}/buy was not sent.`],
    });
  });

  test('an endless pager ends with a note, and keeps its rows', async () => {
    const page = await render(list(`list.innerHTML = ids.map(row).join('')`, 0), ['#more'], { timeoutMs: 6000 });
    expect(page.truncated).toBe(true);
    expect(page.notes[0]).toMatch(/^Clicking #more had not come to an end after \d+ clicks?, but the page's time/);
    expect(page.links).toHaveLength(2 * page.clicks[0].clicks + 2);
  });

  test('a selector that only the browser refuses fails the page', async () => {
    expect(await render('<p>Text', [':hovver'])).toMatchObject({ problem: { code: 'bad_selector' } });
  });
});

describe.runIf(hasChromium)('the command', () => {
  test('clicks and takes screenshots without --render, and they last through a reparse', async () => {
    const picture = (colour) =>
      text(
        `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"><circle cx="150" cy="100" r="90" fill="${colour}"/></svg>`,
        'image/svg+xml',
      );
    const site = await serveSite({
      '/robots.txt': text('User-agent: *\nDisallow: /private', 'text/plain'),
      '/': text(`${list(`list.innerHTML = ids.map(row).join('')`)}${BANNER}<img src="/a.svg"><img src="/private.svg">
        <style>@font-face { font-family: f; src: url(/f.woff2) } h1 { font-family: f }</style>
        <div style="height:1500px"></div><img loading="lazy" src="/b.svg"><script>document.title = document.cookie</script>`),
      '/a.svg': picture('teal'),
      '/b.svg': picture('orange'),
    });
    const [cli, scratch] = [await quickCommandLine(), scratchFolder()];
    const jar = path.join(scratch, 'cookies.txt');
    const line = (name) => `${new URL(site.seed).hostname}\tFALSE\t/\tFALSE\t0\t${name}\t1\n`;
    fs.writeFileSync(jar, `${line('open')}#HttpOnly_${line('secret')}`);
    const flags = [
      '--click',
      '#agree',
      '--click',
      '#more',
      '--click',
      '.typo',
      '--screenshots',
      '--cookie',
      'given=1',
      '--cookie-file',
      jar,
    ];
    const { stdout, stderr } = await cli.attempt(
      'crawl',
      site.seed,
      '--name',
      'shop',
      '--delay',
      '0',
      '--browser',
      chromiumPath!,
      ...flags,
    );
    expect(stdout + stderr).toMatch(/Clicked: #more on 1 page\n.*Not clicked: \.typo matched nothing/);
    expect(site.paths()).toEqual(
      expect.arrayContaining(['/a.svg', '/b.svg', '/f.woff2', ...ITEMS.map((item) => `/${item}`)]),
    );
    expect(site.paths()).not.toContain('/private.svg');
    expect(await cli.run('why', 'shop', site.seed)).toMatch(/#more was clicked 2 times.*lacks 1 of .*private\.svg/);

    const requests = site.requests.length;
    await cli.run('reparse', 'shop', '--extract', 'ropes=li a');
    const [row] = await cli.rows('shop');
    expect(row).toMatchObject({ title: 'given=1; open=1', rendered: true, truncated: false });
    expect([row.fields.ropes.length, site.requests.length]).toEqual([6, requests]);

    const [folder, warc] = [path.join(scratch, 'shots'), path.join(scratch, 'shop.warc.gz')];
    await cli.run('export', 'shop', '--format', 'screenshots', '--output', folder);
    const [url, file] = fs.readFileSync(path.join(folder, 'index.csv'), 'utf8').split('\r\n')[1].split(',');
    const jpeg = fs.readFileSync(path.join(folder, file));
    const frame = jpeg.indexOf(Buffer.from([0xff, 0xc0]));
    expect([url, jpeg.readUInt16BE(frame + 7)]).toEqual([site.seed, 1280]);
    expect(jpeg.readUInt16BE(frame + 5)).toBeGreaterThan(1900);

    await cli.run('export', 'shop', '--output', warc);
    const conversions = new Map();
    for await (const record of new WARCParser(fs.createReadStream(warc))) {
      if (record.warcType === 'conversion')
        conversions.set(record.warcContentType, Buffer.from(await record.readFully()));
    }
    expect([...conversions.keys()]).toEqual(['text/html; charset=utf-8', 'image/jpeg']);
    expect(conversions.get('image/jpeg').equals(jpeg)).toBe(true);
  });

  test.each([
    [['--click', '#list >'], /--click.*not a CSS selector/],
    [['--screenshots', '--render', 'never'], /--render.*need a browser/],
  ])('refuses %j', async (flags, message) => {
    const { status, stderr } = await commandLine().attempt('crawl', `${ORIGIN}/`, ...flags);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
