import type { OpenQueues } from '@crawlfleet/queue';
import type { Metrics, Services } from '@crawlfleet/runtime';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';

export interface Context extends Services {
  queues: OpenQueues;
  metrics: Metrics;
  /** The address that the server listens on. */
  host: string;
  token: string | undefined;
  /** Crawls that are started here may reach private addresses. */
  allowPrivate: boolean;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;
