// One attempt, as Standard Webhooks 1.0 has it. It knows nothing of what an event says.
import { createHmac } from 'node:crypto';
import type { WebhookEvent } from '@crawlfleet/frontier';
import { HttpClient } from '@crawlfleet/http';
import { DEFAULT_SETTINGS, webhookKeyOf, type Header, type Problem, type Settings } from '@crawlfleet/model';
import { retryAfterOf, type FailedDelivery } from '@crawlfleet/rules';

export interface Receiver {
  url: string;
  trusted: boolean;
  /** Those that a job asked for. They cannot replace ours. */
  headers?: Header[];
  settings: Settings;
  timeoutMs: number;
}

export type SendFailure = Problem & Pick<FailedDelivery, 'status' | 'retryAfterMs'>;

function headersOf({ id, body }: WebhookEvent, secret: string | null): Header[] {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers: Header[] = [
    ['Accept', '*/*'],
    ['Content-Type', 'application/json'],
    ['webhook-id', id],
    ['webhook-timestamp', timestamp],
  ];
  if (secret === null) return headers;
  const signature = createHmac('sha256', webhookKeyOf(secret)).update(`${id}.${timestamp}.${body}`).digest('base64');
  return [...headers, ['webhook-signature', `v1,${signature}`]];
}

function sentenceOf(status: number): string {
  const isRedirect = status >= 300 && status < 400;
  return `The receiver answered ${status}${isRedirect ? ', and redirects are not followed' : ''}.`;
}

export class Sender {
  readonly #http = new HttpClient();

  /** Null if the receiver took the event. Never rejects. */
  async send(event: WebhookEvent, receiver: Receiver, signal: AbortSignal): Promise<SendFailure | null> {
    // Of the crawl's settings, only those that say which servers may be reached.
    const { allowPrivate, allowAddress, ca, insecure, webhookSecret } = receiver.settings;
    const ours = headersOf(event, webhookSecret);
    const theirs = receiver.headers?.filter(
      ([name]) => !ours.some(([own]) => own.toLowerCase() === name.toLowerCase()),
    );
    const result = await this.#http.fetch({
      url: receiver.url,
      trusted: receiver.trusted,
      settings: { ...DEFAULT_SETTINGS, allowPrivate, allowAddress, ca, insecure, timeout: receiver.timeoutMs },
      seedOrigins: [],
      cookies: null,
      fromPage: { method: 'POST', headers: [...ours, ...(theirs ?? [])], body: Buffer.from(event.body) },
      maxSize: 0,
      wantsBody: () => false,
      signal,
    });
    if ('failure' in result) {
      const { code, message } = result.failure;
      // That flag is for pages.
      return { code, message: message.replace(' (--timeout)', ''), status: null, retryAfterMs: null };
    }
    const { status, headers } = result.capture;
    if (status >= 200 && status < 300) return null;
    const retryAfterMs = retryAfterOf(headers, Date.now());
    return { code: `http_${status}`, message: sentenceOf(status), status, retryAfterMs };
  }

  close(): void {
    this.#http.close();
  }
}
