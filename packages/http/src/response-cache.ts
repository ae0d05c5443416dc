import CachePolicy from 'http-cache-semantics';
import { LRUCache } from 'lru-cache';
import { headerValues, type Header } from '@crawlfleet/model';
import type { FetchFailure } from '@crawlfleet/rules';

export interface CacheRequest {
  method: string;
  url: string;
  headers: Header[];
}

/** A response whose body is out of its content coding. */
export interface DecodedResponse {
  status: number;
  headers: Header[];
  body: Uint8Array;
}

export type DecodedResult = DecodedResponse | { failure: FetchFailure };

interface Entry {
  policy: CachePolicy;
  response: DecodedResponse;
}

const MAX_BYTES = 64 << 20;
// However long a site allows, so that a recrawl does not see the last round's data.
const MAX_AGE_MS = 10 * 60_000;
const ENTRY_OVERHEAD = 2000;
/** Such a request wants the server's own answer. */
const CONDITIONAL = /^(?:if-|range$)/i;

/** A private cache in memory (RFC 9111), which drops what was used least recently. */
export class ResponseCache {
  readonly #entries: LRUCache<string, Entry>;

  constructor(maxBytes = MAX_BYTES) {
    this.#entries = new LRUCache({
      maxSize: maxBytes,
      ttl: MAX_AGE_MS,
      sizeCalculation: ({ response }, key) =>
        response.body.buffer.byteLength + 2 * response.headers.join().length + key.length + ENTRY_OVERHEAD,
    });
  }

  /** Only requests of one partition share responses. `send` makes the request, with the headers that revalidate. */
  async fetch(
    partition: string,
    request: CacheRequest,
    send: (validators: Header[]) => Promise<DecodedResult>,
  ): Promise<DecodedResult> {
    const key = `${partition} ${request.url}`;
    // RFC 9111 §4.4: a POST may change what is at its URL.
    if (request.method === 'POST') this.#entries.delete(key);
    if (request.method !== 'GET' || request.headers.some(([name]) => CONDITIONAL.test(name))) return send([]);

    const asked = { ...request, headers: fieldsOf(request.headers) };
    const stored = this.#entries.get(key);
    if (stored?.policy.satisfiesWithoutRevalidation(asked)) return stored.response;
    const revalidation = Object.entries(stored?.policy.revalidationHeaders(asked) ?? {});
    const result = await send(
      revalidation.filter(([name]) => CONDITIONAL.test(name)).map(([name, value]) => [name, String(value)]),
    );
    if ('failure' in result) return result;

    const answered = { status: result.status, headers: fieldsOf(result.headers) };
    if (stored && result.status === 304) {
      this.#store(key, stored.policy.revalidatedPolicy(asked, answered).policy, stored.response);
      return stored.response;
    }
    this.#store(key, new CachePolicy(asked, answered, { shared: false }), result);
    return result;
  }

  #store(key: string, policy: CachePolicy, response: DecodedResponse): void {
    const canRevalidate = ['etag', 'last-modified'].some((name) => headerValues(response.headers, name).length > 0);
    if (!policy.storable() || (policy.stale() && !canRevalidate)) return void this.#entries.delete(key);
    // A cookie is set once: set again, it could undo a later value.
    const headers = response.headers.filter(([name]) => name.toLowerCase() !== 'set-cookie');
    this.#entries.set(key, { policy, response: { ...response, headers } });
  }
}

function fieldsOf(headers: Header[]): Record<string, string> {
  const fields = new Map<string, string>();
  for (const [name, value] of headers) {
    const earlier = fields.get(name.toLowerCase());
    fields.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(fields);
}
