import { isIP } from 'node:net';
import { CrawlfleetError, messageOf, UnavailableError, UsageError, type Log } from '@crawlfleet/model';
import { Redis, type RedisOptions } from 'ioredis';

/** A connection that gives no reply for this long counts as broken, even if the socket is still open. */
export const RESPONSE_TIMEOUT_MS = 5000;
const RECONNECT_DELAY = 250;
/** BullMQ needs streams. Its own check is skipped, since it prints to the console and fails where INFO is forbidden. */
const LEAST_MAJOR_VERSION = 5;
const USE_PRIMARY = 'give an address that always leads to the primary';

/** Commands fail at once while Redis is away, instead of waiting for its return. */
const FAIL_FAST = { enableOfflineQueue: false, maxRetriesPerRequest: 0, autoResendUnfulfilledCommands: false };

/** One Redis server, and the connections that this process has to it. */
export class RedisServer {
  readonly #url: URL;
  readonly #log: Log;

  constructor(redisUrl: string, log: Log) {
    this.#url = parseRedisUrl(redisUrl);
    this.#log = log;
  }

  /** The first connection: it proves that the server is there, and reports outages and recoveries. */
  async connectFailingFast(): Promise<Redis> {
    const redis = this.#connection({ ...FAIL_FAST, lazyConnect: true });
    // connect() rejects with "Connection is closed", and hides a refused SELECT: the cause comes as an event.
    let cause: unknown;
    redis.on('error', (error) => (cause ??= error));
    await redis.connect().catch((error: unknown) => (cause ??= error));
    if (cause !== undefined) {
      redis.disconnect();
      throw this.unavailable(cause);
    }
    await this.#checkSupport(redis).catch((error: unknown) => {
      redis.disconnect();
      throw error;
    });
    this.#reportOutages(redis);
    await this.#reportEviction(redis);
    return redis;
  }

  /** A connection whose commands wait for as long as Redis is away. It and its duplicates last until `signal`. */
  connectRetrying(signal: AbortSignal): Redis {
    const retryStrategy = (): number | null => (signal.aborted ? null : RECONNECT_DELAY);
    const redis = this.#connection({ maxRetriesPerRequest: null, retryStrategy });
    const tend = (connection: Redis): Redis => {
      signal.addEventListener('abort', () => connection.disconnect());
      connection.on('connect', () => signal.aborted && connection.disconnect());
      return connection.on('error', (error) =>
        this.#log.debug({ err: messageOf(error) }, 'A connection to Redis failed.'),
      );
    };
    // A BullMQ worker reads on a duplicate, which it does not expose. Closed during an outage, it reconnects that, and
    // the process never exits. redis-queues.test.ts fails without this.
    const duplicate = redis.duplicate.bind(redis);
    return Object.assign(tend(redis), {
      duplicate: (options?: { connectionName?: string }) => tend(duplicate(options)),
    });
  }

  /** Keeps only the cause's message: ioredis attaches the failed command to an error, password included. */
  unavailable(cause: unknown): UnavailableError {
    const reason = messageOf(cause).replace(/\.\s.*|\.$/s, '');
    return new UnavailableError('redis_unavailable', `Cannot use Redis at ${this.#url.host}: ${reason}.`);
  }

  #connection(options: Pick<RedisOptions, 'lazyConnect' | 'maxRetriesPerRequest' | 'retryStrategy'>): Redis {
    const { href, protocol, hostname } = this.#url;
    // Node sends no server name unless it is told one, and hosted servers route by it.
    const isNamed = protocol === 'rediss:' && isIP(hostname.replace(/^\[|\]$/g, '')) === 0;
    return new Redis(href, {
      ...(isNamed && { tls: { servername: hostname } }),
      connectTimeout: RESPONSE_TIMEOUT_MS,
      socketTimeout: RESPONSE_TIMEOUT_MS,
      disconnectTimeout: 100,
      retryStrategy: () => RECONNECT_DELAY,
      // After a failover, the old primary answers READONLY, or MOVED in cluster mode, and its name points to the new one.
      reconnectOnError: (error) => /READONLY|^MOVED /.test(error.message),
      ...options,
    });
  }

  /** Refuses the servers that would take a connection and then fail every job. */
  async #checkSupport(redis: Redis): Promise<void> {
    const refuse = (what: string): CrawlfleetError =>
      new CrawlfleetError('redis_unsupported', `Redis at ${this.#url.host} is ${what}.`);
    // A hosted server may forbid either command.
    const info = await redis.info().catch(() => '');
    const version = /^redis_version:([\d.]+)/m.exec(info)?.[1];
    if (version !== undefined && parseInt(version, 10) < LEAST_MAJOR_VERSION)
      throw refuse(`version ${version}, which is too old: use ${LEAST_MAJOR_VERSION}.0 or later`);
    const mode = /^(?:redis|server)_mode:(\w+)/m.exec(info)?.[1];
    if (mode === 'sentinel') throw refuse(`a Sentinel, which is not supported: ${USE_PRIMARY}`);
    if (mode === 'cluster') {
      const shards = Number(/^cluster_size:(\d+)/m.exec(await redis.cluster('INFO').catch(() => ''))?.[1]);
      if (shards > 1)
        throw refuse(`a cluster of ${shards} shards, which is not supported: use a single shard or a plain server`);
    }
    // Not for good: it may be about to be promoted.
    if (/^role:slave/m.test(info)) throw this.unavailable(`it is a replica, so ${USE_PRIMARY}`);
  }

  #reportOutages(redis: Redis): void {
    const fields = { redis: this.#url.host };
    redis.once('reconnecting', () => {
      this.#log.warn(fields, 'Lost the connection to Redis; trying again.');
      redis.once('ready', () => {
        this.#log.info(fields, 'Redis is back.');
        this.#reportOutages(redis);
      });
    });
  }

  async #reportEviction(redis: Redis): Promise<void> {
    // INFO, because hosted servers forbid CONFIG. Some forbid this too.
    const memory = await redis.info('memory').catch(() => '');
    const policy = /^maxmemory_policy:(\S+)/m.exec(memory)?.[1];
    if (policy === undefined || policy === 'noeviction') return;
    this.#log.warn(
      { redis: this.#url.host, policy },
      `Redis may evict keys (maxmemory-policy is ${policy}), which drops jobs and slows crawls; set it to noeviction.`,
    );
  }
}

function parseRedisUrl(text: string): URL {
  if (/^[\w+-]*sentinel[\w+-]*:/i.test(text.trim())) {
    throw new UsageError('bad_redis_url', `A Redis URL for Sentinel is not supported: ${USE_PRIMARY}.`, 'redisUrl');
  }
  const url = URL.parse(text.trim());
  const isRedis = url?.protocol === 'redis:' || url?.protocol === 'rediss:';
  if (url && isRedis && url.host && /^\/?\d*$/.test(url.pathname) && !url.hash && isEscaped(url)) return url;
  throw new UsageError(
    'bad_redis_url',
    'The Redis URL must look like redis://:PASSWORD@HOST:6379/0 (rediss:// for TLS), with any / ? # or % in the password percent-encoded.',
    'redisUrl',
  );
}

function isEscaped({ username, password }: URL): boolean {
  try {
    decodeURIComponent(`${username}:${password}`);
    return true;
  } catch {
    return false;
  }
}
