// Whether a URL that gave no content is broken, or only could not be checked.
import { CHALLENGE, type Problem } from '@crawlfleet/model';
import type { UrlFacts } from '@crawlfleet/queries';
import { DELIBERATE_BLOCKS } from '@crawlfleet/rules';
import type { Chain } from './chains.ts';

export type VerdictKind = 'broken' | 'not-checked';

export interface Verdict {
  kind: VerdictKind;
  status: number | null;
  error: string;
}

/** These say something about the crawler, or what it may do, and nothing about the URL. */
const NOT_THE_URLS_FAULT = new Set([
  ...DELIBERATE_BLOCKS,
  CHALLENGE,
  'too_many_open_files',
  'parser_crashed',
  'segment_damaged',
]);

/** How other people's sites turn a crawler away. LinkedIn answers 999. */
const REFUSALS = new Set(['http_401', 'http_403', 'http_429', 'http_999', 'host_refuses', 'robots_unreachable']);

/** Cloudflare's script turns such a link back into `mailto:`. Requested as it stands, it answers 404. */
export const isMaskedAddress = (url: string): boolean => url.endsWith('/cdn-cgi/l/email-protection');

/** Undefined if the chain ends at a URL that works, or that has not been asked for. */
export function verdictOn({ start, end, problem: ofChain }: Chain): Verdict | undefined {
  const problem = ofChain ?? problemOf(end);
  if (!problem || isMaskedAddress(start.url)) return undefined;
  const cause = causeOf(problem);
  const isExcused =
    NOT_THE_URLS_FAULT.has(cause) || cause.startsWith('proxy_') || (end.isExternal && REFUSALS.has(cause));
  // An unreachable page's row still has the status of its last good answer.
  const status = end.state === 'done' ? Number(/^http_(\d+)$/.exec(cause)?.[1]) || null : end.status;
  return { kind: isExcused ? 'not-checked' : 'broken', status, error: `${problem.code}: ${problem.message}` };
}

function problemOf({ problem, state, status }: UrlFacts): Problem | null {
  // A page that only the browser failed on did answer.
  if (state === 'done' && problem?.code.startsWith('render_')) return null;
  // A wrong guess at a sitemap is no failure, but a link to it is.
  const isAbsent = !problem && status !== null && status >= 400;
  return isAbsent ? { code: `http_${status}`, message: `The server answered ${status}.` } : problem;
}

/** A host that is down fails first at its robots.txt. Only the stored message tells that from a file that answers 503. */
function causeOf({ code, message }: Problem): string {
  return (code === 'robots_unreachable' && /^robots\.txt could not be read \((\w+)\)/.exec(message)?.[1]) || code;
}
