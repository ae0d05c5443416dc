import {
  addSeeds,
  banHost,
  getCrawl,
  removeCrawl,
  retryUrls,
  startCrawl,
  startRecrawl,
  STATE_CHANGES,
  unbanHost,
  type Crawl,
} from '@crawlfleet/client';
import { parseCrawlName, parseSettings, UsageError } from '@crawlfleet/model';
import * as z from 'zod';
import { isToken, sessionCookie } from '../access.ts';
import { MAX_SEEDS, named, shortText } from '../api/schemas.ts';
import type { App, Context } from '../context.ts';
import { failureOf } from '../failures.ts';
import { seedsOf } from '../seed-list.ts';
import { sendPage } from './layout.ts';
import { crawlPath } from './parts.ts';
import { signInView } from './plain-views.ts';
import { dashboard } from './routes.ts';

const optional = shortText.optional();
const fields = z.object({ seeds: z.string().default(''), host: shortText.default(''), code: optional, back: optional });

type Act = (crawl: Crawl, given: z.output<typeof fields>) => Promise<Record<string, string> | void>;

function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.length > MAX_SEEDS)
    throw new UsageError('too_many_seeds', 'Give at most 100,000, or use --seeds.', 'seeds');
  return lines;
}

/** Each form posts, and is answered with a redirect. */
export function addForms(app: App, context: Context): void {
  const { token } = context;

  const signIn = z.object({ token: z.string().max(10_000), next: z.string().max(20_000).default('/') });
  app.post('/sign-in', { bodyLimit: 100_000, schema: { body: signIn } }, ({ body, headers }, reply) => {
    const next = /^\/(?![/\\])[!-~]*$/.test(body.next) ? body.next : '/';
    if (token === undefined) return reply.redirect(next, 303);
    if (!isToken(body.token, token)) return sendPage(reply.code(401), context, signInView(next, true));
    return reply
      .header('set-cookie', sessionCookie(token, headers.origin?.startsWith('https:') ?? false))
      .redirect(next, 303);
  });

  const start = z.object({
    seeds: z.string(),
    name: optional,
    scope: optional,
    maxPages: optional,
    maxDepth: optional,
    delay: optional,
  });
  app.post('/crawls', { schema: { body: start } }, async ({ body }, reply) => {
    const {
      seeds = '',
      name,
      ...settings
    } = Object.fromEntries(Object.entries(body).filter(([, value]) => value.trim() !== ''));
    try {
      const crawl = await startCrawl(context, {
        name: name && parseCrawlName(name.trim()),
        seeds: seedsOf(context, linesOf(seeds)),
        settings: parseSettings(settings),
      });
      return reply.redirect(crawlPath(crawl.name), 303);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const { status, message } = failureOf(error);
      return sendPage(reply.code(status), context, await dashboard(context, { values: body, error: message }));
    }
  });

  const acts: Record<string, Act> = {
    ...Object.fromEntries(
      Object.entries(STATE_CHANGES).map(([verb, move]): [string, Act] => [verb, (crawl) => move(context, crawl)]),
    ),
    recrawl: (crawl) => startRecrawl(context, crawl),
    delete: (crawl) => removeCrawl(context, crawl).then(() => {}),
    retry: async (crawl, { code }) => ({ retried: String(await retryUrls(context, crawl, { code })) }),
    seeds: async (crawl, { seeds }) => ({
      added: String(await addSeeds(context, crawl, seedsOf(context, linesOf(seeds)))),
    }),
    ban: async (crawl, { host }) => {
      await banHost(context, host, crawl);
    },
    unban: async (crawl, { host }) => {
      const { stillBanned } = await unbanHost(context, host, crawl);
      if (stillBanned)
        throw new UsageError(
          'wrong_state',
          `${host} is banned from all crawls; \`crawlfleet unban ${host}\` lifts that.`,
        );
    },
  };
  for (const [verb, act] of Object.entries(acts)) {
    app.post(`/crawls/:name/${verb}`, { schema: { params: named, body: fields } }, async ({ params, body }, reply) => {
      const news = await act(await getCrawl(context, params.name), body);
      return reply.redirect(
        verb === 'delete' || body.back === 'dashboard' ? '/' : crawlPath(params.name, '', news ?? {}),
        303,
      );
    });
  }
}
