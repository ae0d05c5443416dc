import { CrawlfleetError, messageOf, UnavailableError, UsageError } from '@crawlfleet/model';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { App, Context } from './context.ts';
import { firecrawlError, isFirecrawlRequest } from './firecrawl/errors.ts';
import { sendPage, type View } from './pages/layout.ts';
import { errorView } from './pages/plain-views.ts';
import { fieldLabel } from './pages/plain-words.ts';
import { signInView } from './pages/sign-in-view.ts';
import { signInSecretOf } from './sign-in-cookie.ts';

export interface Failure {
  status: number;
  code: string;
  message: string;
  field?: string;
}

const STATUSES: Record<string, number> = {
  unauthorized: 401,
  wrong_host: 403,
  wrong_origin: 403,
  not_found: 404,
  no_such_crawl: 404,
  no_such_page: 404,
  no_bytes: 404,
  wrong_state: 409,
  name_taken: 409,
  too_many_requests: 429,
};

export function failureOf(error: unknown): Failure {
  if (error instanceof UsageError) {
    const field = error.field === 'query' ? 'q' : error.field;
    return {
      status: STATUSES[error.code] ?? 400,
      code: error.code,
      field,
      message: field ? `${field}: ${error.message}` : error.message,
    };
  }
  if (error instanceof CrawlfleetError) {
    return {
      status: STATUSES[error.code] ?? (error instanceof UnavailableError ? 503 : 500),
      code: error.code,
      message: error.message,
    };
  }
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode < 500) return { status: statusCode, code: 'bad_request', field: 'body', message: `body: ${message}` };
  return { status: 500, code: 'internal', message: 'The server failed; its log has the cause.' };
}

/** For a page: the field goes by its label. */
export function plainFailureOf(error: unknown): Failure {
  const failure = failureOf(error);
  if (failure.field === undefined) return failure;
  return { ...failure, message: `${fieldLabel(failure.field)}: ${messageOf(error)}` };
}

function wantsPage({ url, headers }: FastifyRequest, status: number): boolean {
  if (!headers.accept?.includes('text/html')) return false;
  if (!url.startsWith('/api/')) return true;
  // Downloads are links to the API. Some libraries accept HTML too, but only a browser's navigation has this header.
  return headers['upgrade-insecure-requests'] === '1' || (status === 401 && headers.authorization === undefined);
}

/** After signing in, the browser goes on to the page that it wanted, or back to the one that has the form. */
function askToSignIn(request: FastifyRequest): View {
  if (request.method === 'GET') return signInView(request.url, signInSecretOf(request) ? 'ended' : undefined);
  const from = URL.parse(request.headers.referer ?? '');
  return signInView(from ? from.pathname + from.search : '/', 'notDone');
}

/** Programs get JSON, and people a page. */
export function sendFailure(reply: FastifyReply, context: Context, error: unknown): FastifyReply {
  const { request } = reply;
  const { status, ...failure } = failureOf(error);
  if (status === 500)
    context.log.error({ route: request.routeOptions.url, err: messageOf(error) }, 'A request failed.');
  reply.code(status).removeHeader('content-disposition');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (isFirecrawlRequest(request)) return reply.type('application/json').send(firecrawlError(failure));
  if (!wantsPage(request, status)) return reply.type('application/json').send({ error: failure });
  return sendPage(
    reply,
    context,
    status === 401 ? askToSignIn(request) : errorView(status, plainFailureOf(error).message),
  );
}

export function answerFailures(app: App, context: Context): void {
  const notFound = new CrawlfleetError('not_found', 'There is no such route.');
  app.setNotFoundHandler((_request, reply) => sendFailure(reply, context, notFound));
  app.setErrorHandler((error, _request, reply) => sendFailure(reply, context, error));
}
