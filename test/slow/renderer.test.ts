// packages/render on its own, in real Chromium.
import { execFileSync, spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { silentLog, sleep, type Header } from '@crawlfleet/model';
import { findBrowser, Renderer, type PageRequest, type PageResponse, type RenderJob } from '@crawlfleet/render';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { serveSite, text } from '../support/site.ts';
import { chromiumPath, hasChromium } from '../support/tools.ts';

// Nothing listens there: each request is answered by the job's `fetch`.
const ORIGIN = 'http://shop.localhost';
const options = { executable: chromiumPath!, log: silentLog, concurrency: 8 };
const renderer = new Renderer(options);
afterAll(() => renderer.close());

const answer = (body: string | Buffer, headers: Header[] = [], status = 200): PageResponse => ({
  status,
  headers,
  body: Buffer.from(body),
});
const code = (source: string | Buffer) => answer(source, [['Content-Type', 'text/javascript']]);
const app = (source: string, body = '') =>
  `<!doctype html><title>Shop</title><p>Footer</p><div id="root"></div>${body}<script>${source}</script>`;

type Routes = Record<string, PageResponse | ((request: PageRequest) => Promise<PageResponse>)>;

async function render(html: string, routes: Routes = {}, more: Partial<RenderJob> = {}, on = renderer) {
  const fetched: PageRequest[] = [];
  const result = await on.render({
    context: 'shop',
    url: `${ORIGIN}/`,
    html,
    status: 200,
    headers: [],
    cookies: [],
    userAgent: 'crawlfleet-test',
    timeoutMs: 60_000,
    async fetch(request) {
      fetched.push(request);
      const route = routes[new URL(request.url).pathname] ?? routes['*'] ?? { refused: 'it is not allowed.' };
      return typeof route === 'function' ? route(request) : route;
    },
    ...more,
  });
  const root = 'dom' in result ? /<div id="root">(.*?)<\/div>/s.exec(result.dom)?.[1] : undefined;
  return { ...result, root, fetched, paths: fetched.map(({ url }) => new URL(url).pathname) };
}

function processes() {
  const lines = execFileSync('ps', ['-eo', 'pid=,ppid=,pgid=,stat=,args='], { encoding: 'utf8' }).trim().split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state.startsWith('Z'))
    .map(([pid, parent, group, , ...args]) => ({ pid: +pid, parent: +parent, group: +group, args: args.join(' ') }));
}
const browsersOf = (pid: number) =>
  processes().filter(({ parent, args }) => parent === pid && args.includes('--remote-debugging-pipe'));

test('a browser that is missing or does not start is named', async () => {
  expect(() => findBrowser('/no/browser')).toThrow(/no program at \/no\/browser.*apt-get install chromium/);
  const broken = new Renderer({ ...options, executable: process.execPath });
  await expect(broken.start()).rejects.toThrow(/did not start \(.*bad option/);
  expect(await render('', {}, {}, broken)).toMatchObject({ problem: { code: 'browser_failed' } });
  await broken.close();
});

describe.runIf(hasChromium)('a page', () => {
  test('loads scripts and data through fetch, and only lists images, fonts, media and frames', async () => {
    const cors: Header[] = [
      ['Access-Control-Allow-Origin', '*'],
      ['Access-Control-Allow-Headers', '*'],
    ];
    const page = await render(
      app(
        '',
        `<style>@font-face { font-family: f; src: url(/f.woff2) } p { font-family: f }</style><img src="/a.png" onerror="this.remove()">
        <video src="/v.mp4" autoplay></video><iframe src="/frame"></iframe><script src="/old.js"></script>`,
      ),
      {
        '/old.js': answer('', [['Location', '/app.js']], 302),
        '/app.js':
          code(`fetch('/private').catch(() => fetch('http://api.localhost/q', { method: 'POST', body: 'é', headers: { 'X-Key': '1' } }))
          .then((r) => r.text()).then((t) => setTimeout(() => (root.textContent = t), 400))`),
        '/q': async ({ body }) => (await sleep(300), answer(`got ${new TextDecoder().decode(body)}`, cors)),
      },
    );
    expect(page).toMatchObject({
      root: 'got é',
      dom: expect.stringContaining('<img src="/a.png"'),
      notes: [`${ORIGIN}/private was not loaded: it is not allowed.`],
    });
    expect([...new Set(page.paths)]).toEqual(['/old.js', '/app.js', '/private', '/q']);
    const listed = Object.entries({ 'a.png': 'image', 'f.woff2': 'font', 'v.mp4': 'media', frame: 'frame' });
    expect(page).toMatchObject({
      requested: expect.arrayContaining(listed.map(([name, type]) => ({ url: `${ORIGIN}/${name}`, type }))),
    });
  });

  test('has its cookies, user agent, hash route and charset', async () => {
    const source = Buffer.from(
      `root.textContent = [document.cookie, navigator.userAgent, location.hash, '\xcd\xf8']`,
      'latin1',
    );
    const job = { url: `${ORIGIN}/#/one`, cookies: ['a=1', 'b=x=y'], charset: 'gbk' };
    const html = app('', '<meta charset="gbk"><script src="/app.js"></script>');
    expect((await render(html, { '/app.js': code(source) }, job)).root).toBe('a=1; b=x=y,crawlfleet-test,#/one,网');
    const next = { ...job, url: `${ORIGIN}/#/two`, cookies: [] };
    expect((await render(html, { '/app.js': code(source) }, next)).root).toBe(',crawlfleet-test,#/two,网');
  });

  test('shares storage only with pages of its context', async () => {
    const html = app('root.textContent = localStorage.visits = Number(localStorage.visits ?? 0) + 1');
    const visits = [];
    for (const context of ['one', 'one', 'other']) visits.push((await render(html, {}, { context })).root);
    expect(visits).toEqual(['1', '2', '1']);
  });

  test('is written with its open shadow roots as they are shown', async () => {
    const { root } = await render(
      app(`root.innerHTML = '<x-card><b slot="head">Head</b>a &lt; b<i slot="none">Later</i></x-card>';
        const card = root.firstChild.attachShadow({ mode: 'open' });
        card.innerHTML = '<h1><slot name="head"></slot></h1><x-in><slot></slot></x-in><slot name="foot">Foot</slot>';
        card.querySelector('x-in').attachShadow({ mode: 'open' }).innerHTML = '<a href="/item"><slot></slot></a>';`),
    );
    expect(root).toBe(
      '<x-card><h1><b slot="head">Head</b></h1><x-in><a href="/item">a &lt; b</a></x-in>Foot<i slot="none">Later</i></x-card>',
    );
  });

  test('that navigates is a redirect, unless it only changes its address, reloads or submits', async () => {
    expect(await render(app(`setTimeout(() => (location = '/new#/x'), 200)`))).toMatchObject({
      navigatedTo: `${ORIGIN}/new#/x`,
      paths: [],
    });
    const pushed = await render(app(`history.pushState(0, '', '/en/home'); location.hash = 'top'`));
    expect(pushed).toMatchObject({ dom: expect.stringContaining(`<base href="${ORIGIN}/en/home">`) });
    expect(await render(app('location.reload()'))).toMatchObject({ notes: [expect.stringContaining('reload')] });
    const form = await render(app('document.forms[0].submit()', '<form method="post" action="/buy"></form>'));
    expect(form).toMatchObject({ paths: [], notes: [expect.stringContaining('/buy was not sent')] });
    expect(await render(app(`location = 'about:blank'`))).toMatchObject({ problem: { code: 'render_failed' } });
  });

  test('is waited for until its selector matches', async () => {
    const html = app(`setTimeout(() => (root.innerHTML = '<b>late</b>'), 2100)`);
    expect((await render(html, {}, { waitFor: '#root b' })).root).toBe('<b>late</b>');
    expect(await render(html, {}, { waitFor: 'i', timeoutMs: 3000 })).toMatchObject({
      notes: [expect.stringContaining('nothing matched i')],
      truncated: true,
    });
    expect(await render(html, {}, { waitFor: '>>' })).toMatchObject({ problem: { code: 'bad_selector' } });
  });

  test('is written with its closed shadow roots too', async () => {
    const declared = '<p><template shadowrootmode="closed"><b>Declared</b></template></p>';
    const page = await render(app(`root.attachShadow({ mode: 'closed' }).innerHTML = '<b>Attached</b>'`, declared));
    expect(page).toMatchObject({ root: '<b>Attached</b>', dom: expect.stringContaining('<p><b>Declared</b></p>') });
  });

  test('is waited for while it is blank and has a timer, or keeps growing', async () => {
    const [late, growing] = await Promise.all([
      render(`<div id="root"></div><script>setTimeout(() => root.append('late'), 3500)</script>`),
      render(
        app(
          `(function add() { if (root.children.length < 30) setTimeout(add, 200, (root.innerHTML += '<i></i>')) })()`,
        ),
      ),
    ]);
    expect([late.root, growing.root]).toEqual(['late', '<i></i>'.repeat(30)]);
  });

  test('reaches no server but through fetch', async () => {
    let contacts = 0;
    const tcp = net.createServer((socket) => (contacts++, socket.destroy())).listen(0, '127.0.0.1');
    const udp = dgram.createSocket('udp4', () => contacts++).bind(0, '127.0.0.1');
    await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
    onTestFinished(() => void (tcp.close(), udp.close()));
    const [host, udpHost] = [tcp, udp].map((server) => `127.0.0.1:${(server.address() as net.AddressInfo).port}`);
    const to = `http://${host}`;
    const call = `const call = new RTCPeerConnection({ iceServers: [{ urls: ['stun:${udpHost}'] }] }); call.createDataChannel(''); call.setLocalDescription()`;
    const attempts = [
      `fetch('/redirect')`,
      `fetch('${to}/keepalive', { keepalive: true })`,
      `navigator.sendBeacon('${to}/beacon')`,
      `addEventListener('pagehide', () => navigator.sendBeacon('${to}/leaving'))`,
      `new WebSocket('ws://${host}')`,
      `new EventSource('${to}/events')`,
      `new Worker('/worker.js')`,
      `new SharedWorker('/worker.js')`,
      `navigator.serviceWorker.register('/service.js')`,
      `open('${to}/popup')`,
      `document.querySelectorAll('a').forEach((link) => link.click())`,
      call,
      `frames[0].eval(${JSON.stringify(call)})`,
    ];
    const markup = `<iframe></iframe><iframe src="${to}/frame"></iframe><object data="${to}/object"></object>
      <iframe sandbox="allow-scripts" srcdoc="<script>new WebSocket('ws://${host}'); ${call}</script>"></iframe>
      ${['prefetch', 'preconnect', 'dns-prefetch', 'prerender', 'icon', 'manifest'].map((rel) => `<link rel="${rel}" href="${to}/${rel}">`).join('')}
      <script type="speculationrules">{ "prefetch": [{ "urls": ["/next", "${to}/next"] }], "prerender": [{ "urls": ["/after"] }] }</script>
      <a href="/file" download></a><a href="${to}/tab" target="_blank" ping="${to}/ping"></a>`;
    const page = await render(
      app(
        `${attempts.map((each) => `try { ${each} } catch {}`).join('\n')} setTimeout(() => (root.textContent = 'tried'), 1500)`,
        markup,
      ),
      {
        '/redirect': answer('', [['Location', `${to}/target`]], 302),
        '/worker.js': code(
          `fetch('${to}/from-worker'); new WebSocket('ws://${host}'); new WebTransport('https://${udpHost}')`,
        ),
      },
      { url: `${to}/`, waitFor: '#root:not(:empty)' },
    );
    await sleep(300);
    expect(page).not.toHaveProperty('navigatedTo');
    expect(page).toMatchObject({ root: 'tried' });
    expect(page.paths.sort()).toEqual(['/from-worker', '/keepalive', '/redirect', '/target', '/worker.js']);
    expect(contacts).toBe(0);
  });

  test('is read despite dialogs, endless changes and a request that never ends', async () => {
    const [dialogs, restless, polling] = await Promise.all([
      render(app(`alert(1); print(); onbeforeunload = () => true; root.textContent = [confirm(2), prompt(3)]`)),
      render(app(`setInterval(() => (root.textContent = Math.random()), 10)`)),
      render(app(`fetch('/poll')`), { '/poll': () => new Promise(() => {}) }, { timeoutMs: 15_000 }),
    ]);
    expect(dialogs).toMatchObject({ root: 'false,', notes: [] });
    expect(restless).toMatchObject({ notes: [expect.stringContaining('never came to rest')], truncated: false });
    expect(polling).toMatchObject({ notes: [expect.stringContaining('/poll had not answered')], truncated: true });
    expect(polling.fetched[0].signal?.aborted).toBe(true);
  });

  test('is held to the limits on requests, bytes and size', async () => {
    const many = await render(app(`for (let i = 0; i < 510; i++) fetch('/' + i).then((r) => r.text())`), {
      '*': answer(''),
    });
    expect(many).toMatchObject({
      fetched: { length: 500 },
      notes: [expect.stringContaining('first 500 were')],
      truncated: true,
    });
    const large = await render(app(`fetch('/a').catch(() => fetch('/b'))`), { '*': answer(Buffer.alloc(50_000_001)) });
    expect(large).toMatchObject({ paths: ['/a'], notes: [expect.stringContaining('first 50MB were')] });
    const past = await render(app(`fetch('/a')`), { '/a': { refused: 'It is too large.', isPastLimit: true } });
    expect(past).toMatchObject({ truncated: true });
    expect(await render(app(`root.dataset.x = 'x'.repeat(16e6)`))).toMatchObject({
      problem: { code: 'render_too_large' },
    });
  });

  test.each([
    ['loops', 'for (;;);', 'render_timeout', 2000],
    ['fills its heap', 'for (const all = []; ; ) all.push(new Array(1e6).fill(0.5));', 'render_crashed', 60_000],
    [
      'fills buffers',
      'const all = []; while (all.length < 20) all.push(new Uint8Array(1e8).fill(1)); for (;;);',
      'render_crashed',
      60_000,
    ],
  ])('that %s costs no other page', async (name, source, problem, timeoutMs) => {
    if (name === 'fills buffers' && process.platform !== 'linux') return;
    const [bad, good] = await Promise.all([render(app(source), {}, { timeoutMs }), render(app('root.append(1)'))]);
    expect([bad, good]).toMatchObject([{ problem: { code: problem } }, { root: '1' }]);
    expect((await render(app('root.append(2)'))).root).toBe('2');
  });

  test('rejects when its signal aborts or its fetch throws', async () => {
    const stop = new AbortController();
    const stopping = () => (stop.abort(new Error('stopped')), new Promise<never>(() => {}));
    await expect(render(app(`fetch('/a')`), { '/a': stopping }, { signal: stop.signal })).rejects.toThrow('stopped');
    await expect(render(app(`fetch('/a')`), { '/a': () => Promise.reject(new Error('down')) })).rejects.toThrow('down');
  });
});

describe.runIf(hasChromium)('scrolling', () => {
  const row = `const row = (n, style = '') => '<a style="display: block; height: 50px;' + style + '" href="/' + n + '">Row ' + n + '</a>';
    const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);`;
  const rowsOf = (page) => [...page.dom.matchAll(/href="\/(\d+)">Row \1</g)].map((match) => Number(match[1]));
  const upTo = (length: number) => Array.from({ length }, (_, number) => number);

  const placed = `range(from, to).map((n) => row(n, 'position: absolute; top:' + n * 50 + 'px')).join('')`;
  const spacer = (rows: string) => `'<div style="height:' + (${rows}) * 50 + 'px"></div>'`;
  const DRAWS = {
    'draws its rows anew': `list.innerHTML = ${placed}`,
    'has spacers': `list.innerHTML = ${spacer('from')} + range(from, to).map((n) => row(n)).join('') + ${spacer('120 - to')}`,
    'moves a wrapper': `list.innerHTML = '<div style="translate: 0 ' + from * 50 + 'px">' + range(from, to).map((n) => row(n)).join('') + '</div>'`,
    'reuses its nodes': `list.innerHTML ||= row(0, 'position: absolute').repeat(to - from + 1);
      for (const n of range(from, to)) {
        const link = list.children[n % list.children.length];
        link.style.top = n * 50 + 'px'; link.href = '/' + n; link.firstChild.data = 'Row ' + n;
      }`,
    'draws after a timer': `clearTimeout(window.timer); timer = setTimeout(() => (list.innerHTML = ${placed}), 80)`,
    'fetches its rows': `fetch('/rows?' + from).then((r) => r.text()).then(() => (list.innerHTML = ${placed}))`,
  };
  const PANES = {
    'the window': `const pane = document.documentElement, list = root, target = window;`,
    'a pane of a long page': `root.innerHTML = '<p style="height: 1500px">Above</p><div style="height: 600px; overflow: auto"><div></div></div><p style="height: 1500px">Below</p>';
      const pane = root.children[1], list = pane.firstChild, target = pane;`,
    'a shadow root': `root.attachShadow({ mode: 'open' }).innerHTML = '<div style="position: fixed; width: 300px; height: 600px; overflow: auto"><div></div></div>';
      const pane = root.shadowRoot.firstChild, list = pane.firstChild, target = pane;`,
  };
  const virtual = (draw: string, pane: string, rows = 120) =>
    app(`${row} ${pane} list.style = 'position: relative; height: ${rows * 50}px';
      function draw() {
        const from = Math.max(0, Math.floor(pane.scrollTop / 50) - 1), to = Math.min(${rows}, from + Math.ceil(pane.clientHeight / 50) + 2);
        ${draw}
      }
      target.addEventListener('scroll', draw); draw()`);

  test.concurrent.for(Object.keys(DRAWS).flatMap((draw) => Object.keys(PANES).map((pane) => [draw, pane])))(
    'keeps each row of a virtual list that %s in %s, once and in order',
    async ([draw, pane], { expect }) => {
      const page = await render(virtual(DRAWS[draw], PANES[pane]), { '/rows': answer('') });
      expect(rowsOf(page)).toEqual(upTo(120));
      expect(page).toMatchObject({ notes: [], truncated: false });
    },
  );

  test('keeps rows that read alike, and waits for a selector that only scrolling brings', async () => {
    const draw = `${DRAWS['draws its rows anew']}.replace(/href="[^"]*[^9]">Row \\d+/g, '>Sold')`;
    const page = await render(virtual(draw, PANES['the window']), {}, { waitFor: '[href="/59"]' });
    expect(page).toMatchObject({ truncated: false });
    expect(page.dom.match(/>Sold<\/a>/g)).toHaveLength(108);
  });

  const nearEnd = `addEventListener('scroll', () => scrollY + innerHeight >= document.body.offsetHeight - 50 && more())`;
  const add = `root.insertAdjacentHTML('beforeend', range(n, (n += 30)).map((n) => row(n)).join(''))`;
  const endless = (batches: number, trigger: string, more = add) =>
    app(
      `${row} let n = 0; async function more() { if (n < ${batches * 30}) { ${more} } } ${trigger}; more()`,
      '<hr id="end">',
    );

  test.concurrent.for([
    ['scroll events', nearEnd, add],
    [
      'an observer and fetches',
      `new IntersectionObserver((all) => n && all.at(-1).isIntersecting && more()).observe(end)`,
      `await (await fetch('/rows?' + n)).text(); ${add}`,
    ],
    [
      'scroll events, dropping its first rows',
      nearEnd,
      `${add}; while (root.children.length > 70) root.firstChild.remove()`,
    ],
  ])('reads to its end a list that grows by %s', async ([, trigger, more], { expect }) => {
    const page = await render(endless(25, trigger, more), { '/rows': answer('') });
    expect(rowsOf(page)).toEqual(upTo(750));
    expect(page).toMatchObject({ notes: [], truncated: false });
  });

  test('brings every screen of a page into view', async () => {
    const page = await render(
      app(
        `const observer = new IntersectionObserver((all) => all.forEach((each) => each.isIntersecting && (each.target.id = 'seen')));
        for (let n = 0; n < 50; n++) observer.observe(root.appendChild(document.createElement('p')));`,
        '<style>#root p { height: 100px }</style>',
      ),
    );
    expect(page.root).toBe('<p id="seen"></p>'.repeat(50));
  });

  test('goes on in a page that is never still, and keeps nothing that was only replaced', async () => {
    const restless = `document.body.insertAdjacentHTML('afterbegin', '<p id="clock"></p><div style="position: fixed" id="badge"></div><p id="lazy">Wait</p>');
      setInterval(() => (clock.innerHTML = '<b>Time ' + Date.now() + '</b>'), 10);
      addEventListener('scroll', () => { badge.innerHTML = '<b>At ' + scrollY + '</b>'; window.lazy?.replaceWith(Object.assign(document.createElement('h2'), { textContent: 'Here' })) });`;
    const page = await render(endless(4, restless + nearEnd));
    expect(rowsOf(page)).toEqual(upTo(120));
    expect(page.dom.split('<script>')[0].match(/>(Time|At|Wait|Here)/g)).toEqual(['>Time', '>At', '>Here']);
    expect(page).toMatchObject({ truncated: false });
  });

  test('says where a limit cut a list, and keeps what came before', async () => {
    const tall = `root.insertAdjacentHTML('beforeend', row(n++, 'height: 1200px'))`;
    const [unending, long] = await Promise.all([
      render(endless(1e6, nearEnd, tall)),
      render(virtual(DRAWS['draws its rows anew'], PANES['the window'], 100_000), {}, { timeoutMs: 10_000 }),
    ]);
    expect(unending).toMatchObject({ truncated: true, notes: [expect.stringContaining('after 200 scrolls')] });
    expect(long).toMatchObject({ truncated: true, notes: [expect.stringContaining('still being scrolled')] });
    for (const rows of [unending, long].map(rowsOf)) expect(rows).toEqual(upTo(Math.max(rows.length, 40)));
  });
});

describe.runIf(hasChromium)('the browser', () => {
  test('is replaced when it is killed or old, and leaves nothing behind', async () => {
    const others = browsersOf(process.pid).map(({ pid }) => pid);
    const own = () => browsersOf(process.pid).filter(({ pid }) => !others.includes(pid));
    const shortLived = new Renderer({ ...options, pagesPerBrowser: 2 });
    onTestFinished(() => shortLived.close());
    const seen: ReturnType<typeof own> = [];
    const note = async () => {
      seen.push(own()[0]);
      if (seen.length === 1) process.kill(seen[0].pid, 'SIGKILL');
      return answer('ok');
    };
    const html = app(`fetch('/a').then((r) => r.text()).then((t) => root.append(t))`);
    for (let page = 0; page < 3; page++) {
      expect((await render(html, { '/a': note }, {}, shortLived)).root).toBe('ok');
      await expect.poll(() => own().length).toBe(page === 1 ? 0 : 1);
    }
    await shortLived.close();
    expect(new Set(seen.map(({ pid }) => pid)).size).toBe(3);
    await expect.poll(() => processes().filter(({ group }) => seen.some(({ pid }) => pid === group))).toEqual([]);
    expect(seen.filter(({ args }) => fs.existsSync(/--user-data-dir=(\S+)/.exec(args)![1]))).toEqual([]);
  });

  test('exits when its worker is killed, even from within an endless loop', async () => {
    const looping = `const request = new XMLHttpRequest(); request.open('GET', '/looping', false); request.send(); for (;;);`;
    const site = await serveSite({ '/': text(`<div id="root"></div><script>${looping}</script>`) });
    const folder = scratchFolder();
    const args = [
      'crawl',
      site.seed,
      '--render',
      'always',
      '--browser',
      chromiumPath!,
      '--allow-private',
      '--data-dir',
      folder,
    ];
    const worker = spawn(process.execPath, [path.join(ROOT, 'dist/crawlfleet.js'), ...args], { stdio: 'ignore' });
    onTestFinished(() => void worker.kill('SIGKILL'));
    await expect.poll(site.paths).toContain('/looping');
    const [browser] = browsersOf(worker.pid!);
    worker.kill('SIGKILL');
    await expect.poll(() => processes().filter(({ group }) => group === browser.pid)).toEqual([]);
    fs.rmSync(/--user-data-dir=(\S+)/.exec(browser.args)![1], { recursive: true });
  });
});

test.runIf(hasChromium)('the process of a tab ends with it, however many sites there were', async () => {
  const before = browsersOf(process.pid).map(({ pid }) => pid);
  const own = new Renderer({ ...options, concurrency: 1 });
  onTestFinished(() => own.close());
  for (let site = 0; site < 12; site++) {
    expect(await render(app('root.textContent = 1'), {}, { context: `site ${site}` }, own)).toMatchObject({
      root: '1',
    });
  }
  const browser = browsersOf(process.pid).find(({ pid }) => !before.includes(pid))!;
  const tabs = () => processes().filter(({ group, args }) => group === browser.group && args.includes('=renderer'));
  // Three idle tabs are kept, beside Chromium's own.
  await expect.poll(() => tabs().length).toBeLessThanOrEqual(6);
});
