import { packSegment } from '@crawlfleet/archive';
import {
  looksLikeDocument,
  maxSizeOf,
  mediaTypeOf,
  pickSettings,
  type Capture,
  type Fetched,
  type ParsedPage,
  type Problem,
  type Rendering,
  type Scraped,
} from '@crawlfleet/model';
import {
  classifyFailure,
  classifyResponse,
  fateOf,
  loopVerdict,
  REDIRECT_LOOP,
  retryOf,
  wantsBody,
  withRetryAfter,
  type KnownUrl,
  type Page,
  type ResponseClass,
} from '@crawlfleet/rules';
import { HostSession, Throttle, withHttps, type Host, type PageOptions } from '@crawlfleet/session';
import { linksOf, type Reading } from '@crawlfleet/threads';
import { hostOf, withoutRequestTag } from '@crawlfleet/url';
import type { ScrapeContext } from './context.ts';
import type { HostTurn } from './hosts.ts';
import { notesOf, rowOf } from './row.ts';

interface Attempt extends ResponseClass, Pick<Fetched, 'location'> {
  capture?: Capture;
  /** Before the next request, be it a retry or to a redirect's target. */
  waitMs?: number;
  /** No request for the URL was made. */
  isFree?: boolean;
}

interface Settled {
  page: Page;
  capture: Capture | null;
  parsed: ParsedPage | null;
}

const SEED = { kind: 'page', revisit: false } as const;
const KNOWN = { id: 0, kind: 'page', depth: 0, depths: null, nesting: null, referrerId: null, viaTrap: null } as const;

/** Takes one URL through its redirects, by the rules of a crawl's seed. */
export async function scrapePage(seed: string, isSchemeless: boolean, context: ScrapeContext): Promise<Scraped> {
  const visits = new Map<string, number>();
  let [url, referrer, hasCookies] = [seed, null as string | null, false];
  for (let hops = 0; ; hops++) {
    visits.set(url, (visits.get(url) ?? 0) + 1);
    const known = { ...KNOWN, host: hostOf(url), hops, page: null };
    const { page, capture, parsed } = await settle(url, known, isSchemeless && hops === 0, context);
    hasCookies ||= page.setCookie;
    if (page.state === 'redirected' && page.location) {
      const attempts = visits.get(page.location);
      if (!attempts || loopVerdict({ attempts, hasCookies, isAllRedirects: true }) === 'retry') {
        [url, referrer] = [page.location, url];
        continue;
      }
      Object.assign(page, { state: 'failed', ...REDIRECT_LOOP });
    }
    const notes =
      page.state === 'skipped' && capture ? [whySkipped(capture)] : notesOf(page, capture, context.settings);
    return { row: rowOf(url, referrer, page), capture, links: parsed?.links.map(withoutRequestTag) ?? [], notes };
  }
}

function whySkipped(capture: Capture): Problem {
  const type = mediaTypeOf(capture.headers).essence ?? 'of no known type';
  const advice = looksLikeDocument(capture) ? '--documents reads it' : '--accept does not include that';
  return { code: 'not_accepted', message: `It is ${type}, and was not read: ${advice}.` };
}

/** Fetches, reads and perhaps renders one URL, as often as it takes to give it a row. */
async function settle(url: string, known: KnownUrl, mayTryHttps: boolean, context: ScrapeContext): Promise<Settled> {
  const { settings, sessions } = context;
  for (let attempts = 0; ;) {
    const {
      capture: fetched,
      waitMs = 0,
      isFree,
      isTransient,
      ...response
    } = await sessions.inTurn(
      url,
      (host) => ({ session: sessionAt(host, context) }),
      ({ session }, turn) => attempt(url, mayTryHttps, session, turn, context),
    );
    const retry = retryOf({ id: 0, attempts, isFree: false }, { isTransient, ...response }, settings, 0);
    if (!isFree) attempts += 1;
    await sessions.sleep(retry?.dueAt ?? waitMs);
    if (retry || (isFree && waitMs > 0)) continue;

    const outcome: Fetched = { ...SEED, urlId: 0, url, attempts, ...response };
    let capture = fetched ?? null;
    let reading = capture && outcome.state === 'done' ? await read(capture, undefined, context) : null;
    if (capture && reading && 'needsBrowser' in reading) {
      const { render } = await import('./render.ts');
      ({ capture, rendering: outcome.rendering } = await render(url, capture, context));
      reading = await read(capture, outcome.rendering, context);
    }
    const parsed = reading && 'page' in reading ? reading.page : null;
    const problem = reading && 'problem' in reading ? reading.problem : undefined;
    const fate = fateOf(known, { outcome, segmentId: null, parsed, problem }, { round: 0, reparses: 0, settings });
    if (fate.page) return { page: fate.page, capture, parsed };
  }
}

/** The automatic delay lies between turns, and not between robots.txt and its page, where it would be most of a scrape's time. */
function sessionAt(host: Host, { settings, tools }: ScrapeContext): HostSession {
  const onlyCrawlDelay: PageOptions = { throttle: new Throttle(tools.clock), shareRobots: (_origin, fetch) => fetch() };
  // A host that is shared with a fleet keeps its delay between all requests.
  const skipsDelay = settings.delay === 'auto' && host.minDelayMs === undefined;
  return new HostSession(host, settings, tools, undefined, skipsDelay ? onlyCrawlDelay : undefined);
}

async function attempt(
  url: string,
  mayTryHttps: boolean,
  session: HostSession,
  turn: HostTurn,
  { settings, tools }: ScrapeContext,
): Promise<Attempt> {
  const origin = session.originOf(url);
  const hasTime = async (): Promise<boolean> =>
    (await turn.extendToCover?.(session.gate.delay + 2 * settings.timeout)) ?? true;
  const lost: Attempt = { state: 'failed', isFree: true, waitMs: 1 };
  if (!session.rejection && origin.needsRobots(session.now())) {
    if (!(await hasTime())) return lost;
    await session.readRobots(origin, { mayTryHttps });
  }
  if (mayTryHttps && origin.isHttpsOnly(session.now()))
    return { state: 'redirected', location: withHttps(url), isFree: true };
  if (!(await hasTime())) return lost;
  const result = await session.send({
    url,
    maxSize: (headers) => maxSizeOf(settings, { url, headers }),
    wantsBody: (status, headers) => wantsBody(SEED, settings, { url, status, headers }),
    keepsErrorBody: true,
  });
  const now = session.now();
  if ('capture' in result) {
    const { capture, cookiesChanged } = result;
    const classified = classifyResponse(SEED, settings, capture, cookiesChanged);
    const response = withRetryAfter(classified, capture, now, tools.clock.wall());
    const pauseMs = session.gate.isPaused ? session.gate.readyAt - tools.clock.monotonic() : 0;
    // Someone is waiting for this page, so a long Retry-After is its answer.
    if (response.isTransient && response.problem && pauseMs > Math.max(settings.timeout, session.gate.delay)) {
      const message = `${response.problem.message} It asks for a wait that is longer than --timeout.`;
      return { ...response, problem: { ...response.problem, message }, isTransient: false, capture };
    }
    return { ...response, capture, waitMs: (response.followAt ?? now) - now };
  }
  if (!result.rejection) return classifyFailure(result.failure);
  const { state, code, message, postponed } = result.rejection;
  return { state, problem: { code, message }, isFree: true, waitMs: postponed && Math.max(postponed.dueAt - now, 1) };
}

async function read(
  capture: Capture,
  rendering: Rendering | undefined,
  { settings, tools, threads, plugin }: ScrapeContext,
): Promise<Reading> {
  const { bytes, spans } = packSegment([capture]);
  const { navigatedTo } = rendering ?? {};
  const record = { span: spans[0]!, kind: SEED.kind, isNew: false, isRenderable: !rendering, navigatedTo };
  const input = { crawlId: 0, settings: pickSettings(settings, 'reading'), plugin: plugin?.bundle ?? null };
  // A copy, since the bytes move to the thread and a crash needs them again.
  const inputOf = async () => ({ ...input, segment: new Uint8Array(bytes) });
  const { reading, links } = (await threads.run('pages', [record], inputOf, tools.stopping)).results[0]!;
  if (reading && 'page' in reading) reading.page.links = linksOf(links);
  return reading;
}
