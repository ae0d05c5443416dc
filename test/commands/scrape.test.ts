import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { BIN, parseLines } from '../support/cli.ts';
import { line, pdf } from '../support/documents.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { inTurn, redirect, reply, serveSite, text } from '../support/site.ts';
import { chromiumPath } from '../support/tools.ts';

const html = (body: string) => text(`<title>T</title>${body}`, 'text/html');
const APP = html('<div id="root"></div><script src="/app.js"></script>');

function node(args: string[], cwd = scratchFolder()) {
  return new Promise((resolve) =>
    execFile(process.execPath, args, { cwd }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr, files: fs.readdirSync(cwd) }),
    ),
  );
}
const scrape = (...args: string[]) => node([BIN, 'scrape', ...args]);

test('prints what the page says now, through a cookie detour and in its charset, and leaves no file', async () => {
  const site = await serveSite({
    '/': (response, request) =>
      request.headers.cookie
        ? response.writeHead(200, { 'content-type': 'text/html; charset=latin1' }).end('<h1>Café</h1>', 'latin1')
        : response.writeHead(302, { location: '/gate' }).end(),
    '/gate': (response) => response.writeHead(302, { location: '/', 'set-cookie': 'seen=1' }).end(),
  });
  expect(await scrape(site.seed)).toEqual({ status: 0, stdout: '# Café\n', stderr: '', files: [] });
});

test("keeps the URLs' order and their host's delay, and says why each one gave nothing", async () => {
  const times: number[] = [];
  const timed = (body: string) => (response, request) => (times.push(performance.now()), html(body)(response, request));
  const site = await serveSite({
    '/robots.txt': text('User-agent: *\nDisallow: /closed'),
    '/a': timed('<p>One</p>'),
    '/b': timed('<p>Two</p>'),
    '/app': APP,
    '/loop': redirect('/loop'),
    '/a.pdf': text(pdf([line('Oar', 700)]), 'application/pdf'),
  });
  const urls = ['a', 'b', 'closed', 'gone', 'app', 'loop', 'a.pdf'].map((each) => site.seed + each);
  const { status, stdout, stderr } = await scrape(...urls, '--delay', '150ms');
  expect(stdout).toBe(`---\nurl: "${urls[0]}"\n---\n\nOne\n\n---\nurl: "${urls[1]}"\n---\n\nTwo\n\n`);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(150);
  expect(stderr).toMatch(/robots_disallowed[^]*http_404[^]*--render auto[^]*: empty: [^]*redirect_loop[^]*--documents/);
  expect(status).toBe(1);
  expect(site.requests.filter(({ path }) => path === '/robots.txt')).toHaveLength(1);
});

test('retries, and gives rows with fields, records and documents', async () => {
  const site = await serveSite({
    '/': inTurn(reply(500), html('<h1>Rope</h1>')),
    '/a.pdf': text(pdf([line('Oar', 700)]), 'application/pdf'),
  });
  const plugin = scratchFile('plugin.mjs', 'export default { name: "at", extract: (page) => ({ at: page.url }) };');
  const flags = ['--json', '--documents', '--extract', 'h=h1', '--plugin', plugin];
  const { stdout, status } = await scrape(site.seed, `${site.seed}a.pdf`, ...flags);
  expect(parseLines(stdout)).toMatchObject([
    { state: 'done', attempts: 2, fields: { h: ['Rope'] }, data: { at: site.seed }, markdown: '# Rope' },
    { state: 'done', markdown: 'Oar' },
  ]);
  expect(status).toBe(0);
});

test("trusts only the typed URL's host with a private address, and sends it the URL's password", async () => {
  const other = await serveSite({ '/': html('<p>Inside</p>') });
  const site = await serveSite({ '/': redirect(other.seed) });
  const { status, stderr } = await scrape(site.seed.replace('//', '//ann:secret@'));
  expect([status, other.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain('private_address');
  expect(site.requests.at(-1).headers.authorization).toBe(`Basic ${btoa('ann:secret')}`);
});

test('says that a page was cut, and refuses the settings of a crawl', async () => {
  const site = await serveSite({ '/': html('<p>Knots and ropes.</p>'.repeat(500)) });
  expect((await scrape(site.seed, '--max-size', '2KB')).stderr).toContain('--max-size');
  expect(await scrape(site.seed, '--max-pages', '2')).toMatchObject({ status: 2, stdout: '' });
});

test('fails if its plug-in throws', async () => {
  const site = await serveSite({ '/': html('<p>One</p>') });
  const plugin = scratchFile('broken.mjs', 'export default { name: "b", extract() { throw new Error("No price") } }');
  const result = await scrape(site.seed, '--json', '--plugin', plugin);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('No price') });
});

test('does not sit out a long Retry-After', async () => {
  const site = await serveSite({ '/': (response) => response.writeHead(429, { 'retry-after': '600' }).end() });
  expect(await scrape(site.seed)).toMatchObject({ status: 1, stderr: expect.stringMatching(/http_429.*--timeout/) });
});

test.skipIf(!chromiumPath)('renders a page that needs it', async () => {
  const site = await serveSite({ '/': APP, '/app.js': text('root.innerHTML = "<h1>Drawn</h1>"', 'text/javascript') });
  const result = await scrape(site.seed, '--render', 'auto', '--browser', chromiumPath);
  expect(result).toMatchObject({ status: 0, stdout: '# Drawn\n' });
  expect((await scrape(site.seed, '--wait-for', 'h1', '--browser', chromiumPath)).stdout).toBe('# Drawn\n');
});

test.skipIf(!chromiumPath)("leaves none of the browser's files when its output is closed", async () => {
  const site = await serveSite({ '/': html('<p>One</p>') });
  const slow = await serveSite({ '/': () => {} });
  const TMPDIR = scratchFolder();
  const args = [BIN, 'scrape', site.seed, slow.seed, '--render', 'always', '--browser', chromiumPath];
  const child = spawn(process.execPath, args, { env: { ...process.env, TMPDIR } });
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(fs.readdirSync(TMPDIR)).toEqual([]);
});

test('the library gives rows, refuses the settings of a crawl, and lets its program end', async () => {
  const site = await serveSite({ '/': inTurn(html('<p>Old</p>'), html('<p>New</p>')) });
  const program = `
    import { scrape } from '${pathToFileURL(path.join(path.dirname(BIN), 'library.js')).href}';
    const url = '${site.seed}';
    console.log((await scrape(url)).markdown, (await scrape(url)).markdown, (await scrape(url + 'gone')).status);
    console.log(await scrape(url, { maxPages: 1 }).catch((error) => error.field));
    console.log(await scrape(url, { signal: AbortSignal.abort() }).catch((error) => error.name));`;
  const { stdout, files } = await node(['--input-type=module', '-e', program]);
  expect([stdout, files]).toEqual(['Old New 404\nmaxPages\nAbortError\n', []]);
});
