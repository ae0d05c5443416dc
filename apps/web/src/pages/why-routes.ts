import { hash } from 'node:crypto';
import {
  adviceRefusal,
  firstLinks,
  followAdvice,
  pageCapture,
  pageMarkdown,
  whyUrl,
  type Advice,
  type Crawl,
  type Why,
} from '@crawlfleet/client';
import { shortText } from '@crawlfleet/client/inputs';
import { CrawlfleetError, UsageError } from '@crawlfleet/model';
import { z } from 'zod';
import { aboutUrl } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { sendPage, type View } from './layout.ts';
import { redirectWithNotice } from './notices.ts';
import { markdownView } from './page-view.ts';
import { crawlPath } from './parts.ts';
import { lookUpView, whyView } from './why-view.ts';

const MAX_LINKS_TO = 50;
const MAX_LINKS_FROM = 500;

const idOf = ({ steps }: Advice): string => hash('sha256', JSON.stringify(steps)).slice(0, 16);

function messageOfKnown(error: unknown): string {
  if (error instanceof CrawlfleetError) return error.message;
  throw error;
}

async function whyPage(context: Context, crawl: Crawl, asked: Why, notice?: string): Promise<View> {
  const { url, row, advice: given } = asked.twin ?? asked;
  const offer = async (each: Advice) => ({
    ...each,
    id: idOf(each),
    refusal: await adviceRefusal(context, crawl, each),
  });
  const [advice, capture, linksTo, linksFrom] = await Promise.all([
    Promise.all(given.map(offer)),
    row && pageCapture(context, crawl, url).then((page) => page.capture, messageOfKnown),
    firstLinks(context, crawl, { to: url }, MAX_LINKS_TO),
    firstLinks(context, crawl, { from: url }, MAX_LINKS_FROM),
  ]);
  return whyView(crawl.name, { asked, advice, notice, contents: { capture, linksTo, linksFrom } });
}

/** Its app must take forms. */
export function addWhyPages(app: App, context: Context): void {
  const oneUrl = { querystring: aboutUrl };

  const anyUrl = { querystring: z.object({ url: aboutUrl.shape.url.or(z.literal('')).optional() }) };
  app.get('/crawls/:name/why', { schema: anyUrl }, async ({ crawl, query }, reply) => {
    if (!query.url) return sendPage(reply, context, lookUpView(crawl.name));
    try {
      return sendPage(reply, context, await whyPage(context, crawl, await whyUrl(context, crawl, query.url)));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return sendPage(reply.code(400), context, lookUpView(crawl.name, query.url, error.message));
    }
  });

  const body = aboutUrl.extend({ advice: shortText });
  app.post('/crawls/:name/why', { schema: { body } }, async ({ crawl, body: form }, reply) => {
    const why = await whyUrl(context, crawl, form.url);
    const current = (why.twin ?? why).advice;
    const advice = current.find((each) => idOf(each) === form.advice);
    if (!advice && current.length > 0) {
      const notice = 'The crawl has changed since that advice was given, so nothing was done. This holds now.';
      return sendPage(reply.code(409), context, await whyPage(context, crawl, why, notice));
    }
    if (advice) await followAdvice(context, crawl, advice);
    const notice = advice ? `Done: ${advice.does}.` : 'Nothing was in its way any more, so nothing was done.';
    return redirectWithNotice(reply, crawlPath(crawl.name, '/why', { url: why.url }), [notice]);
  });

  app.get('/crawls/:name/markdown', { schema: oneUrl }, async ({ crawl, query }, reply) => {
    return sendPage(reply, context, markdownView(crawl.name, await pageMarkdown(context, crawl, query.url)));
  });
}
