import type { Capture, Problem } from '@crawlfleet/model';
import { createPageTools } from '../page-hosts.ts';
import { PageRequests } from '../page-requests.ts';
import { BROWSER_MARGIN_MS, renderPage, renderTimeoutOf, type RenderedPage } from '../render-page.ts';
import type { ScrapeContext } from './context.ts';

const HOST_LOST: Problem = { code: 'render_abandoned', message: 'Its turn at the host ran out.' };

/** Renders once. Where a crawl would try again later, the page is marked as cut short, with the reason. */
export async function render(url: string, capture: Capture, context: ScrapeContext): Promise<RenderedPage> {
  const { id, settings, tools, sessions } = context;
  const browser = context.browser!;
  const shared = createPageTools(async (_crawlId, host) => sessions.accessOf(host));
  await browser.start();
  return sessions.inTurn(
    url,
    (host) => {
      const page = { batch: { ...host, crawlId: id, settingsVersion: 0 }, settings, tools };
      const requests = new PageRequests(page, shared);
      return { page, requests, session: requests.session };
    },
    ({ page, requests, session: { gate } }, turn) =>
      browser.inTab(async (): Promise<RenderedPage> => {
        tools.stopping.throwIfAborted();
        const timeoutMs = renderTimeoutOf(settings, gate.crawlDelay);
        if ((await turn.extendToCover?.(timeoutMs + BROWSER_MARGIN_MS)) === false)
          return { capture, rendering: { problem: HOST_LOST } };
        const network = requests.open(url);
        try {
          const rendered = await renderPage(url, capture, network, browser, page, timeoutMs);
          const loss = network.close() ?? (rendered.isBlank ? network.silence() : null);
          if (!loss) return rendered;
          const notes = [...(rendered.rendering.notes ?? []), loss.message];
          return { ...rendered, rendering: { ...rendered.rendering, notes, truncated: true } };
        } finally {
          network.close();
          gate.recordRequestEnd(gate.newConnection());
        }
      }),
  );
}
