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

/** Answers for a URL that gave no page. */
export function sendProblem(reply: FastifyReply, problem: Problem, isBlocked = false): FastifyReply {
  const status = isBlocked ? 403 : problem.code.endsWith('_timeout') ? 408 : 500;
  return reply.code(status).send(firecrawlError(problem));
}

export function sendFailedRow(reply: FastifyReply, { state, error, contentType }: Row): FastifyReply {
  const [, code = 'not_text', message = `Its type is ${contentType}, which is neither text nor a document.`] =
    /^(\w+): (.*)$/s.exec(error ?? '') ?? [];
  return sendProblem(reply, { code, message }, state === 'blocked');
}
