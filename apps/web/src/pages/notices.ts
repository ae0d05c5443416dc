// What an action did is carried to the next page in a cookie, which that page removes. So a reload does not repeat it.
import type { CrawlStatus } from '@crawlfleet/client';
import type { FastifyReply } from 'fastify';
import { html, type Content } from './html.ts';
import { withInlineCode } from './parts.ts';

const COOKIE = 'crawlfleet_notice';
const ATTRIBUTES = 'Path=/; HttpOnly; SameSite=Lax';

export function redirectWithNotice(reply: FastifyReply, path: string, sentences: string[]): FastifyReply {
  const value = Buffer.from(sentences.join(' ')).toString('base64url');
  return reply.header('set-cookie', `${COOKIE}=${value}; Max-Age=60; ${ATTRIBUTES}`).redirect(path, 303);
}

/** A live update leaves it, since no one would see it there. */
export function takeNotice(reply: FastifyReply): Content {
  const { cookie = '', 'x-live-update': isLiveUpdate } = reply.request.headers;
  const value = new RegExp(`(?:^|; )${COOKIE}=([\\w-]+)`).exec(cookie)?.[1];
  if (value === undefined || isLiveUpdate) return null;
  reply.header('set-cookie', `${COOKIE}=; Max-Age=0; ${ATTRIBUTES}`);
  const text = Buffer.from(value, 'base64url').toString();
  return html`<p id="notice" class="notice" role="status">${withInlineCode(text)}</p>`;
}

/** For a live part of a page. When it changes, the page's script takes the notice away. */
export function stateAttribute({ state, reason, round }: CrawlStatus): Content {
  return html`data-state="${state} ${reason} ${round}"`;
}

/** Says why a form was refused. Its page answered a POST, so it names the `address` that live updates come from. */
export function refusalNotice(message: string, address: string): Content {
  return html`<p id="refusal" class="notice bad" role="alert" data-address="${address}">${withInlineCode(message)}</p>`;
}
