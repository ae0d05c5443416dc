import { parseAction, userAgentOf, type Capture, type Problem, type Rendering } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { domainOf, resolveUrl, strippedParams } from '@crawlfleet/url';
import type { Browser } from './browser.ts';
import type { PageContext } from './page-hosts.ts';
import type { PageNetwork } from './page-requests.ts';

export interface RenderedPage {
  /** With its DOM, if there is one. */
  capture: Capture;
  rendering: Rendering;
  isBlank?: boolean;
}

/** A Crawl-delay lies between a page's own requests too, so its waits come on top of --timeout. */
const CRAWL_DELAY_ALLOWANCE = { requests: 20, maxMs: 5 * 60_000 };
/** A page's time limit leaves out the opening of its tab, and the replacing of a browser that hangs. */
export const BROWSER_MARGIN_MS = 15_000;

export function renderTimeoutOf({ timeout }: PageContext['settings'], crawlDelay: number): number {
  return timeout + Math.min(CRAWL_DELAY_ALLOWANCE.requests * crawlDelay, CRAWL_DELAY_ALLOWANCE.maxMs);
}

const failed = (capture: Capture, problem: Problem): RenderedPage => ({ capture, rendering: { problem } });

/** Runs a stored response in the browser. Rejects once the fetcher is stopping. */
export async function renderPage(
  url: string,
  capture: Capture,
  network: PageNetwork,
  browser: Browser,
  { batch, settings, tools }: PageContext,
  timeoutMs: number,
): Promise<RenderedPage> {
  const page = new Body(capture, settings);
  if (!page.isPage) return { capture, rendering: {} };
  const startedAt = tools.clock.monotonic();
  const result = await browser.render({
    context: `${batch.crawlId} ${domainOf(batch.host)}`,
    url,
    html: page.text,
    charset: page.encoding.charset,
    status: capture.status,
    headers: capture.headers,
    cookies: network.cookies,
    userAgent: userAgentOf(settings),
    waitFor: settings.waitFor,
    click: settings.click,
    actions: settings.action.map(parseAction),
    screenshot: settings.screenshots,
    screenshotArea: settings.screenshotArea,
    timeoutMs,
    signal: tools.stopping,
    fetch: network.fetch,
  });
  tools.meter.rendered((tools.clock.monotonic() - startedAt) / 1000, 'problem' in result ? result.problem.code : '');
  if ('problem' in result) return failed(capture, result.problem);
  if ('dom' in result) {
    return {
      capture: {
        ...capture,
        dom: result.dom,
        requested: result.requested.map(({ url }) => url),
        attachments: result.attachments,
      },
      rendering: {
        ...(result.notes.length > 0 && { notes: result.notes }),
        ...(result.truncated && { truncated: true }),
        ...(result.clicks.length > 0 && { clicks: result.clicks }),
        ...(result.screenshotNotes.length > 0 && { screenshotNotes: result.screenshotNotes }),
      },
      isBlank: result.isBlank,
    };
  }
  const target = resolveUrl(result.navigatedTo, undefined, { stripParam: strippedParams(settings), keepsRoute: true });
  if (typeof target !== 'string') {
    return failed(capture, {
      code: 'render_navigation',
      message: `A script left for a URL that cannot be followed. ${target.message}`,
    });
  }
  if (target === url) return failed(capture, { code: 'render_navigation', message: 'A script loaded the page again.' });
  return { capture, rendering: { navigatedTo: target } };
}
