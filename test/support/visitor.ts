// A browser without scripts or a screen: it keeps its cookie, follows redirects and reads the markup.
import type { Context } from '@crawlfleet/client';
import { createMetrics } from '@crawlfleet/runtime';
import { startWebServer } from '@crawlfleet/web';
import { load } from 'cheerio';
import { onTestFinished } from 'vitest';

/** The dashboard within the test's process. Gives its address. */
export async function servePages(context: Context, token?: string): Promise<string> {
  const server = await startWebServer({ ...context, metrics: await createMetrics(), host: '127.0.0.1', token }, 0);
  onTestFinished(() => server.close());
  return server.url;
}

export class Visitor {
  cookie = '';

  constructor(public origin: string) {}

  /** Posts, if there is a form. */
  async open(path: string, form?: Record<string, string>, headers: Record<string, string> = {}) {
    for (let body = form && new URLSearchParams(form); ; body = undefined) {
      const response = await fetch(this.origin + path, {
        method: body ? 'POST' : 'GET',
        body,
        redirect: 'manual',
        headers: { accept: 'text/html,*/*', 'upgrade-insecure-requests': '1', cookie: this.cookie, ...headers },
      });
      for (const cookie of response.headers.getSetCookie()) [this.cookie] = cookie.split(';');
      const bytes = Buffer.from(await response.arrayBuffer());
      const location = response.headers.get('location');
      if (location !== null) {
        path = location;
        continue;
      }
      const $ = load(bytes.toString());
      const text = (selector = 'main') => $(selector).text().replace(/\s+/g, ' ').trim();
      return { path, status: response.status, headers: response.headers, bytes, $, text };
    }
  }

  signIn(token: string, next = '/') {
    return this.open('/sign-in', { token, next });
  }

  /** Follows the links from these paths, a few to each kind of page, and gives what it saw. */
  async walk(...paths: string[]) {
    const kindOf = (path: string) => path.replace(/=[^&]*/g, '');
    const pages = [];
    for (const path of paths) {
      const page = await this.open(path);
      pages.push(page);
      if (!page.headers.get('content-type')?.startsWith('text/html')) continue;
      for (const { attribs } of page.$('a[href^="/"]')) {
        const alike = paths.filter((other) => kindOf(other) === kindOf(attribs.href));
        if (alike.length < 4 && !alike.includes(attribs.href)) paths.push(attribs.href);
      }
    }
    return pages;
  }
}
