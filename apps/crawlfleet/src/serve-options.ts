import type { Plugin } from '@crawlfleet/content';
import type { BrowserOption } from './browser.ts';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 7700;

/** The smallest and largest value of each count that `serve` and the workers take. */
export const COUNT_RANGES = {
  port: [0, 65_535],
  concurrency: [1, 10_000],
  threads: [1, 256],
  maxJobs: [1, 2e9],
} as const;

export interface ServeOptions extends BrowserOption {
  /** The address to listen on. One beyond loopback needs a token. */
  host?: string;
  /** 7700 unless given; 0 picks a free one. */
  port?: number;
  /** Required of every request but `/healthz`. */
  token?: string;
  /** Lets the API's crawls reach private addresses. */
  allowPrivate?: boolean;
  /** Lets the API's crawls give `ignoreRobots`. */
  allowIgnoreRobots?: boolean;
  /** Requests in flight. */
  concurrency?: number;
  /** Threads that parse. */
  threads?: number;
  /** The plug-ins that the API's crawls may name. */
  plugin?: string | URL | Plugin | readonly (string | URL | Plugin)[];
}
