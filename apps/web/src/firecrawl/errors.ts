import type { Problem, Row } from '@crawlfleet/model';
import type { FastifyReply, FastifyRequest } from 'fastify';

export const isFirecrawlRequest = ({ url }: FastifyRequest): boolean => /^\/v\d\//.test(url);

/** Where Firecrawl has a word of its own. Other codes are ours, in capitals. */
const CODES: [ours: RegExp, theirs: string][] = [
  [/^bad_setting$/, 'BAD_REQUEST'],
  [/^dns_/, 'SCRAPE_DNS_RESOLUTION_ERROR'],
  [/^tls_/, 'SCRAPE_SSL_ERROR'],
  [/_timeout$/, 'SCRAPE_TIMEOUT'],
  [/^connection_|^no_route$/, 'SCRAPE_SITE_ERROR'],
  [/^action_failed$/, 'SCRAPE_ACTION_ERROR'],
  [/^not_text$/, 'SCRAPE_UNSUPPORTED_FILE_ERROR'],
];

/** The body of a failed request, as Firecrawl's clients read it. */
export function firecrawlError({ code, message }: { code: string; message: string }): object {
  return { success: false, code: CODES.find(([ours]) => ours.test(code))?.[1] ?? code.toUpperCase(), error: message };
}

/** Why a URL gave no page. */
export interface NoPage {
  problem: Problem;
  isBlocked?: boolean;
}

export function noPageOf({ state, error, contentType }: Row): NoPage {
  const [, code = 'not_text', message = `Its type is ${contentType}, which is neither text nor a document.`] =
    /^(\w+): (.*)$/s.exec(error ?? '') ?? [];
  return { problem: { code, message }, isBlocked: state === 'blocked' };
}

export function statusOf({ problem, isBlocked }: NoPage): number {
  return isBlocked ? 403 : problem.code.endsWith('_timeout') ? 408 : 500;
}

export function sendNoPage(reply: FastifyReply, noPage: NoPage): FastifyReply {
  return reply.code(statusOf(noPage)).send(firecrawlError(noPage.problem));
}
