import { CrawlfleetError, formatCount, formatDuration, messageOf } from '@crawlfleet/model';
import type { Protocol } from 'devtools-protocol';
import { Actions } from './actions.ts';
import { Clicks } from './clicks.ts';
import type { RenderJob, RenderResult } from './job.ts';
import { MAX_DOM_LENGTH } from './limits.ts';
import { documentOf, toFulfilment } from './messages.ts';
import { Notes } from './notes.ts';
import { PageReader } from './page-reader.ts';
import { deadlineOf, untilReady } from './readiness.ts';
import { takeScreenshot } from './screenshot.ts';
import type { Tab } from './tab.ts';
import { Traffic } from './traffic.ts';
import { WATCHER } from '../page/watcher.ts';

/** Shows the job's page in the tab. Rejects only for the job's own signal or `fetch`. */
export async function renderPage(tab: Tab, job: RenderJob): Promise<RenderResult> {
  const { session } = tab;
  const notes = new Notes();
  const traffic = new Traffic(session, job, notes);
  const reader = new PageReader(tab);
  const clicks = new Clicks(job.click ?? [], reader, notes);
  const finished = new AbortController();
  const actions = new Actions(job.actions ?? [], { tab, reader, traffic, notes, signal: finished.signal });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<RenderResult>((resolve, reject) => {
      job.signal?.throwIfAborted();
      job.signal?.addEventListener('abort', () => reject(job.signal?.reason), { signal: finished.signal });
      timer = setTimeout(() => {
        const message = `The page kept the browser busy for all of its ${formatDuration(job.timeoutMs)}.`;
        tab.close(new CrawlfleetError('render_timeout', message));
      }, job.timeoutMs);

      let pageUrl: string | undefined;
      let isRead = false;
      const navigate = ({ requestId, request }: Protocol.Fetch.RequestPausedEvent) => {
        if (pageUrl === undefined) {
          pageUrl = request.url;
          return session.tell('Fetch.fulfillRequest', toFulfilment(requestId, documentOf(job)));
        }
        session.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
        const target = request.url + (request.urlFragment ?? '');
        if (actions.hasGivenInput && !clicks.hasBegun && !isRead) resolve(toProblem(actions.failureToLeave(target)));
        else if (request.method !== 'GET')
          notes.add(`The form that the page submitted to ${request.url} was not sent.`);
        else if (request.url === pageUrl) notes.add('The page was not allowed to reload itself.');
        // A click that leaves the page is a link, and no redirect.
        else if (clicks.hasBegun) clicks.targets.add(target);
        else if (!isRead) resolve({ navigatedTo: target });
      };
      tab.onRequest = (event) => {
        // A download differs from a navigation only in having no id in the Network domain.
        if (event.resourceType === 'Document' && event.frameId === tab.id && event.networkId) navigate(event);
        else traffic.answer(event).catch(reject);
      };

      const show = async (): Promise<RenderResult> => {
        const startedAt = performance.now();
        await load(tab, job);
        await actions.run(deadlineOf(job, startedAt));
        await untilReady(
          { tab, reader, traffic, notes, clicks, scrolls: !actions.scrolls },
          job,
          startedAt,
          finished.signal,
        );
        const isBlank = notes.list().length > 0 && (await tab.evaluate<boolean>(`${WATCHER}.isBlank()`));
        const dom = await reader.serialize(job.url, [...clicks.targets]);
        if (dom === null) throw tooLarge();
        const read = { dom, requested: traffic.requested, notes: notes.list(), truncated: notes.isTruncated, isBlank };
        isRead = true;
        clearTimeout(timer);
        const area = job.screenshotArea === 'viewport' ? (actions.scrolls ? 'scrolled' : 'viewport') : 'page';
        const screenshot = job.screenshot ? await takeScreenshot(tab, reader, notes, area) : undefined;
        const screenshotNotes = [...notes.onScreenshot, ...traffic.missingLooks];
        return { ...read, clicks: clicks.counts, attachments: screenshot ? [screenshot] : [], screenshotNotes };
      };
      show().then(resolve, (error) => resolve(toProblem(error)));
    });
  } finally {
    clearTimeout(timer);
    finished.abort();
    tab.onRequest = undefined;
    traffic.end();
  }
}

export function toProblem(error: unknown): RenderResult {
  if (error instanceof CrawlfleetError) return { problem: { code: error.code, message: error.message } };
  return { problem: { code: 'render_failed', message: `The browser could not show the page (${messageOf(error)}).` } };
}

function tooLarge(): CrawlfleetError {
  return new CrawlfleetError(
    'render_too_large',
    `The page has more than ${formatCount(MAX_DOM_LENGTH)} characters of HTML.`,
  );
}

async function load(tab: Tab, { url, html, userAgent }: RenderJob): Promise<void> {
  if (html.length > MAX_DOM_LENGTH) throw tooLarge();
  const { session } = tab;
  await Promise.all([
    tab.prepare(),
    session.send('Emulation.setUserAgentOverride', { userAgent }),
    session.send('Network.clearBrowserCookies'),
  ]);
  const { errorText } = await session.send('Page.navigate', { url });
  if (errorText) throw new Error(errorText);
}
