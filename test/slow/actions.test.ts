// --action and --screenshot-area, in real Chromium.
import { parseAction, silentLog } from '@crawlfleet/model';
import { Renderer, type RenderJob } from '@crawlfleet/render';
import { afterAll, describe, expect, test } from 'vitest';
import { chromiumPath, hasChromium } from '../support/tools.ts';

const renderer = new Renderer({ executable: chromiumPath!, log: silentLog, concurrency: 2 });
afterAll(() => renderer.close());

/** The page's scripts call `say`, and `said` has what they told it. */
async function render(html: string, actions: string[], more: Partial<RenderJob> = {}) {
  const result = await renderer.render({
    context: 'shop',
    url: 'http://shop.localhost/',
    status: 200,
    headers: [],
    cookies: [],
    userAgent: 'test',
    html: `<!doctype html><h1>Shop</h1><p id="log"></p><script>const say = (word) => log.append(word + ' ')</script>${html}`,
    actions: actions.map(parseAction),
    timeoutMs: 30_000,
    fetch: async () => ({ refused: 'It is not allowed.' }),
    ...more,
  });
  return { ...result, said: 'dom' in result ? /<p id="log">(.*?) ?<\/p>/.exec(result.dom)![1] : undefined };
}

const BUTTONS = `<button hidden onclick="say('hidden')">0</button>
  <button onclick="say('a')">A</button><button id="b" onclick="say('b')">B</button>`;

describe.runIf(hasChromium).concurrent('actions', () => {
  test('are done in order, each once', async () => {
    const actions = ['click:#b', 'click:button', 'click:#b', 'click-all:button', 'click-all:.none'];
    expect(await render(BUTTONS, actions)).toMatchObject({
      said: 'b a b a b',
      notes: ['Action 5 (click-all:.none) found nothing to click.'],
    });
  });

  test.each(['wait:2600ms', 'wait-for:#late'])('%s gets what comes late', async (wait) => {
    const html = `<script>setTimeout(() => { say('late'); document.body.append(Object.assign(new Image(), { id: 'late' })) }, 2500)</script>`;
    expect((await render(html, [wait])).said).toBe('late');
  });

  test('scroll by a screen, and no further', async () => {
    const html = `<div id="pane" style="height:100px;overflow:auto" onscroll="say('pane' + this.scrollTop)"><p style="height:900px">Rows</div>
      <div style="height:9000px"></div><script>onscroll = () => say(scrollY)</script>`;
    const { said } = await render(html, ['scroll-down:#pane', 'scroll-down', 'scroll-down', 'scroll-up']);
    expect(said).toBe('pane100 1024 2048 1024');
  });

  test('write into the field that was clicked, and press keys', async () => {
    const html = `<form onsubmit="say(q.value); return false"><input id="q"></form>`;
    expect((await render(html, ['click:#q', 'write:Tau é😀x', 'press:backspace', 'press:ENTER'])).said).toBe('Tau é😀');
  });

  test.each([
    [['click:#b', 'click:.none'], 'Action 2 (click:.none) failed: nothing visible and enabled matches.'],
    [['write:s3cret'], 'Action 1 (write:***) failed: no field has the focus'],
    [['wait:1m'], "Action 1 (wait:1m) failed: the page's time (--timeout) is too short"],
    [['click:#go', 'wait:1s'], 'Action 1 (click:#go) failed: it leads to http://shop.localhost/next,'],
    [['click:#tab'], 'Action 1 (click:#tab) failed: it leads to http://shop.localhost/tab,'],
  ])('%j fail the page', async (actions, message) => {
    const html = `${BUTTONS}<a id="go" href="/next">Next</a><a id="tab" href="/tab" target="_blank">Tab</a>`;
    expect(await render(html, actions)).toMatchObject({
      problem: { code: 'action_failed', message: expect.stringContaining(message) },
    });
  });

  test('a screenshot of the viewport shows where they scrolled to', async () => {
    const html = `<div style="height:1000px"></div><div style="height:3000px;background:red"></div>`;
    const shoot = async (actions: string[]) =>
      (await render(html, actions, { screenshot: true, screenshotArea: 'viewport' })).attachments[0].bytes;
    const [top, scrolled] = [await shoot([]), await shoot(['scroll-down'])];
    // A JPEG's frame header has its height.
    const heightOf = (jpeg) => jpeg.readUInt16BE(jpeg.indexOf(Buffer.from([0xff, 0xc0, 0])) + 5);
    expect([heightOf(top), heightOf(scrolled), top.equals(scrolled)]).toEqual([1024, 1024, false]);
  });
});
