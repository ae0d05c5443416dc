// The package as users install it, in a folder where none of the checkout's modules can be found.
// Each part that loads on first use is run here. Give a new one a test too.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { EXPORT_FORMAT_NAMES } from '@crawlfleet/model';
import iconv from 'iconv-lite';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../support/certificates.mjs';
import { BIN, commandLine, ROOT } from '../support/cli.ts';
import { createDatabase } from '../support/databases.ts';
import { docx, line, pdf } from '../support/documents.ts';
import { fleetOn } from '../support/fleet.ts';
import { serveMembersSite } from '../support/members-site.ts';
import { serveReceiver } from '../support/receiver.ts';
import { startS3 } from '../support/s3.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { ADDRESS, inTurn, markup, newHost, page, reply, serveSite, text } from '../support/site.ts';
import { chromiumPath, toolPath } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const npm = async (cwd: string, ...args: string[]) => (await promisify(execFile)('npm', args, { cwd })).stdout;

async function install(folder: string, source: string) {
  fs.writeFileSync(path.join(folder, 'package.json'), '{}');
  await npm(folder, 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  return [path.join(folder, 'node_modules/.bin/crawlfleet')];
}

const titles = (rows: { title: string }[]) => rows.map(({ title }) => title);

/** Its second page is only for those who send the first one's cookie. */
const withCookie = {
  '/': text(markup('home', '/next'), 'text/html', { 'set-cookie': 'seen=1' }),
  '/next': (response, request, visit) =>
    (request.headers.cookie === 'seen=1' ? page('next') : reply(403))(response, request, visit),
};

/** It compiles only if the types are exact: each expected error must be one. */
const PROGRAM = `
  import { crawl, defineConfig, definePlugin, open, scrape, type DataOf, type Row } from 'crawlfleet';
  const config = defineConfig({ name: 'typed', scope: 'host', delay: '10ms', maxPages: null });
  const plugin = definePlugin({ name: 'shop', extract: (page) => ({ name: page.$('h1').text(), depth: page.depth + 1 }) });
  for await (const row of crawl(process.argv[2]!, { name: config.name, dataDir: 'typed', with: ['links'], plugin })) {
    const whole: Row = row;
    console.log(whole.title, row.links.length, typeof row.cursor.length);
    // @ts-expect-error
    row.markdown;
  }
  const client = await open({ dataDir: 'typed' });
  for await (const row of client.export('typed', { columns: ['state'] })) {
    console.log(row.state);
    // @ts-expect-error
    row.title;
  }
  console.log((await client.status('typed')).counts.done);
  await client.close();
  const page = await scrape(process.argv[2]!, { with: ['links'], plugin });
  console.log(page.title, page.links.length, page.data?.depth.toFixed());
  // @ts-expect-error
  page.text;
  export async function records() {
    const plugin = definePlugin({ name: 'shop', unit: 'EUR', extract() { return [{ unit: this.unit, at: new Date() }]; } });
    for await (const row of crawl('a', { plugin })) console.log(row.data?.[0]?.at.length);
    for await (const item of (await open<DataOf<typeof plugin>>()).export('a', { items: true })) {
      console.log(item.url.length, item.unit.length);
      // @ts-expect-error
      item.price;
    }
  }
  export const mistakes = () => [
    // @ts-expect-error
    crawl('a', { name: 'a', maxPage: 1 }),
    // @ts-expect-error
    scrape('a', { with: 'links', maxPages: 1 }),
    // @ts-expect-error
    crawl('a', { scope: 'planet' }),
    // @ts-expect-error
    crawl('a', { delay: 500 }),
    // @ts-expect-error
    client.export('a', { state: 'finished' }),
  ];`;

// Installing asks the registry, which takes a minute.
describe.skipIf(process.env.CI !== 'true')('installed', () => {
  let folder: string;
  let program: string[];
  const installed = (env = {}) => commandLine(env, program);

  beforeAll(async () => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crawlfleet-installed-'));
    await npm(ROOT, 'run', 'build:types');
    const packed = await npm(ROOT, 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder);
    program = await install(folder, path.join(folder, packed.trim().split('\n').at(-1)!));
    return () => fs.rmSync(folder, { recursive: true });
  }, 400_000);

  test('from a git URL, it crawls a site that sets a cookie', { timeout: 400_000 }, async () => {
    const cli = commandLine({}, await install(scratchFolder(), `git+${pathToFileURL(ROOT).href}`));
    await cli.run('crawl', (await serveSite(withCookie)).seed, '--name', 'c', '--delay', '0');
    expect(titles(await cli.rows('c'))).toEqual(['home', 'next']);
  });

  test('gives the diff of a changed page', async () => {
    const [site, cli] = [await serveSite({ '/': page('before') }), installed()];
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0');
    site.routes['/'] = page('after');
    await cli.run('recrawl', 'c');
    expect(await cli.run('changes', 'c')).toContain('+title: "after"');
  });

  test('carries the licences of what it inlines', () => {
    const notices = fs.readFileSync(path.join(folder, 'node_modules/crawlfleet/dist/LICENSES.txt'), 'utf8');
    expect(notices).toMatch(/^tough-cookie /m);
    expect(notices).toMatch(/Public Suffix List.*\n.*MPL-2.0/);
  });

  test('keeps cookies over TLS, through a proxy', async () => {
    const [host, certificates] = [newHost(), scratchFolder()];
    const site = await serveSite(withCookie, { host, tls: makeCertificate(certificates, 'site', { hosts: [host] }) });
    const proxy = await serveSite({});
    let tunnels = 0;
    proxy.server.on('connect', (_, socket) => {
      tunnels++;
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(net.connect(site.port, ADDRESS).on('error', () => {})).pipe(socket);
    });
    const cli = installed({ NODE_EXTRA_CA_CERTS: path.join(certificates, 'site.pem') });
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', '--proxy', proxy.origin);
    expect(titles(await cli.rows('c'))).toEqual(['home', 'next']);
    expect(tunnels).toBeGreaterThan(0);
  });

  test('reads with a config, a seed table and a plug-in, then searches, reports and exports in each format', async () => {
    const undeclared = '這座圖書館收藏了許多關於臺灣歷史與文化的書籍，歡迎各位讀者前來閱覽';
    const site = await serveSite({
      '/': text(`<html lang=en>${markup('Harbours', '/library', '/gone')}<h1>Boats</h1>`),
      '/library': text(iconv.encode(markup(undeclared), 'big5'), 'text/html'),
    });
    const plugin = scratchFile('p.ts', "export default { name: 'p', extract: (page: any) => page.$('h1').text() };");
    const config = scratchFile('config.ts', "export default { delay: '0', fullText: true, assets: true };");
    const seeds = scratchFile('seeds.csv', `name;url\nhome;${site.seed}\n`);
    const cli = installed();
    const flags = ['--seeds', seeds, '--config', config, '--plugin', plugin, '--extract', 'name=h1'];
    await cli.run('crawl', '--name', 'c', ...flags);
    expect(await cli.rows('c', '--state', 'done', '--with', 'markdown,links')).toMatchObject([
      { data: 'Boats', fields: { name: ['Boats'] }, markdown: expect.stringContaining('# Boats') },
      { title: undeclared },
    ]);
    expect(await cli.run('search', 'boat')).toContain('Harbours');
    expect(await cli.run('search', '图书馆')).toContain('/library');
    expect(await cli.run('report', 'c', 'broken')).toContain('/gone');
    expect(await cli.run('links', 'c', '--to', `${site.origin}/library`)).toContain(site.seed);
    expect(await cli.run('why', 'c', `${site.origin}/gone`)).toContain('404');
    for (const format of EXPORT_FORMAT_NAMES) {
      await cli.run('export', 'c', '--format', format, '--output', format);
      const output = fs.statSync(path.join(cli.folder, format));
      expect(output.isFile() ? output.size : fs.readdirSync(path.join(cli.folder, format)).length).toBeGreaterThan(0);
    }
  });

  test('scrapes a page and a document, and leaves no file', async () => {
    const site = await serveSite({
      '/': text('<h1>Rope</h1>'),
      '/a.pdf': text(pdf([line('Oar', 700)]), 'application/pdf'),
    });
    const cli = installed();
    expect(await cli.run('scrape', site.seed, `${site.seed}a.pdf`, '--documents')).toMatch(/# Rope[^]*Oar/);
    expect(fs.readdirSync(cli.folder)).toEqual([]);
  });

  test('reads documents', async () => {
    const site = await serveSite({
      '/': page('home', '/a.pdf', '/b.docx', '/c.md'),
      '/c.md': text('# Sail', 'text/markdown'),
      '/a.pdf': text(pdf([line('Oar', 700)], { title: 'A' }), 'application/pdf'),
      '/b.docx': text(docx('B', '<w:p/>'), 'application/octet-stream'),
    });
    const cli = installed();
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', '--documents', '--accept', 'text/*');
    expect(titles(await cli.rows('c')).slice(0, 3)).toEqual(['home', 'A', 'B']);
    expect(await cli.run('export', 'c', '--format', 'chunks')).toMatch(/Oar[^]*"headings":\["Sail"\]/);
  });

  test('signs in', async () => {
    const members = await serveMembersSite();
    const { login, loginField } = members.login();
    const cli = installed();
    const flags = ['--login', login, ...loginField.flatMap((field) => ['--login-field', field])];
    await cli.run('crawl', members.seed, '--name', 'c', '--delay', '0', ...flags);
    expect(titles(await cli.rows('c'))).toEqual(['/', '/a', '/b']);
  });

  test('posts changes to a webhook', async () => {
    const receiver = await serveReceiver();
    receiver.routes['/'] = inTurn(page('Old'), page('New'));
    const cli = installed();
    await cli.run('crawl', receiver.seed, '--name', 'c', '--delay', '0', '--webhook', receiver.url);
    await cli.run('recrawl', 'c');
    expect(receiver.types()).toEqual(['crawl.finished', 'pages.changed', 'crawl.finished']);
  });

  test('renders', async () => {
    const site = await serveSite({ '/': text('<p></p><script>document.title = "rendered"</script>') });
    const cli = installed({ CRAWLFLEET_BROWSER: chromiumPath });
    await cli.run(
      'crawl',
      site.seed,
      '--name',
      'c',
      '--render',
      'always',
      '--wait-for',
      'p',
      '--click',
      'p',
      '--screenshots',
    );
    expect(titles(await cli.rows('c'))).toEqual(['rendered']);
  });

  test('runs a fleet with an archive in S3, and serves its dashboard', async () => {
    const [s3, site] = await Promise.all([startS3(), serveSite(withCookie)]);
    onTestFinished(() => s3.stop());
    const { env, finish } = fleetOn(await createDatabase(), undefined, {
      ...s3.env,
      CRAWLFLEET_ARCHIVE_URL: 's3://pages/raw',
    });
    const cli = installed(env);
    await cli.run('crawl', site.seed, '--name', 'c', '--delay', '0', '--detach');
    for (const role of ['scheduler', 'fetcher', 'parser']) cli.start(role);
    const { url } = await cli.serve('serve');
    expect(titles(await finish('c'))).toEqual(['home', 'next']);
    expect(await s3.segments()).not.toEqual([]);
    const home = await (await fetch(url)).text();
    const assets = Array.from(home.matchAll(/"(\/[^"]+\.(?:css|js|svg)[^"]*)"/g), ([, asset]) => asset);
    expect(assets).not.toEqual([]);
    for (const route of [...assets, '/crawls/c', '/queues', '/metrics', '/api/openapi.json'])
      expect((await fetch(new URL(route, url))).status, route).toBe(200);
  });

  test('is a library for a strict TypeScript program', async () => {
    const site = await serveSite({ '/': page('installed') });
    fs.writeFileSync(path.join(folder, 'main.mts'), PROGRAM);
    const tsc = commandLine({}, [process.execPath, path.join(ROOT, 'node_modules/typescript/bin/tsc')]);
    const types = ['--types', 'node', '--typeRoots', path.join(ROOT, 'node_modules/@types')];
    const compiled = await tsc.attempt('--strict', '--module', 'nodenext', ...types, path.join(folder, 'main.mts'));
    expect(compiled).toMatchObject({ status: 0, stdout: '' });
    const main = commandLine({}, [process.execPath, path.join(folder, 'main.mjs')]);
    expect(await main.run(site.seed)).toBe('installed 0 number\ndone\n1\ninstalled 0 1\n');
  });
});

test.skipIf(!toolPath('node-24'))('crawls on Node 24', async () => {
  const web = await serveWeb({ hosts: 3, pages: 30, flaky: 0.05 });
  const cli = commandLine({}, [toolPath('node-24')!, BIN]);
  await cli.run('crawl', web.url(0), '--name', 'c', '--scope', 'all', '--delay', '0', '--allow-private');
  expect(titlesAndDepths(await cli.rows('c'))).toEqual(web.expected());
});
