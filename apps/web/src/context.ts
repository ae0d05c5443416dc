import type { Context as ClientContext, Crawl } from '@crawlfleet/client';
import type { Scraper } from '@crawlfleet/model';
import type { Metrics } from '@crawlfleet/runtime';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';

declare module 'fastify' {
  interface FastifyRequest {
    /** On a route with `:name` in its path, the crawl of that name. */
    crawl: Crawl;
  }
}

export interface Context extends ClientContext {
  metrics: Metrics;
  /** Without one, there is no route to scrape by. */
  scraper?: Scraper;
  /** The scraper has a browser. A fleet's browsers serve only its crawls. */
  scraperRenders?: boolean;
  /** The address that the server listens on. */
  host: string;
  token: string | undefined;
  /** How long a client may take none of an answer that is waiting for it. */
  sendTimeoutMs?: number;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;
