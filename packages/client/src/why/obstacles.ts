import type { Crawl } from '@crawlfleet/database';
import { hostAccessOf, scopeFor } from '@crawlfleet/frontier';
import { KINDS, looksLikeDocument, type Problem, type Row } from '@crawlfleet/model';
import { hostStanding, readCounters } from '@crawlfleet/queries';
import { hostOf } from '@crawlfleet/url';
import type { Context } from '../context.ts';
import { hasEnded } from '../crawls.ts';
import { limitObstacles, stateObstacles } from './crawl-obstacles.ts';
import type { Traced } from './fate.ts';
import { hostObstacles, privateHostObstacles } from './host-obstacles.ts';
import { ADD_SEED, type Obstacle } from './remedy.ts';
import { ruleObstacles } from './rule-obstacles.ts';

/** All that keeps the crawl from having a URL's page, and not only what stopped it first. */
export async function obstaclesTo(context: Context, crawl: Crawl, traced: Traced): Promise<Obstacle[]> {
  const { database } = context;
  const { fate, history } = traced;
  const { url, row } = fate;
  const failure = history?.waiting ? undefined : failureOf(traced);
  const own = await admissionObstacles(context, crawl, traced);
  const isQueued = Boolean(history?.waiting) && row?.state !== 'done';
  if (own.length === 0 && !failure && !isQueued) return [];

  const [counters, access, standing] = await Promise.all([
    readCounters(database, crawl.id),
    hostAccessOf(database, crawl.id, hostOf(url)),
    hostStanding(database, crawl.id, hostOf(url)),
  ]);
  const host = { ...access, ...standing };
  // --allow-url lets no other URL in.
  const loosened = own.filter(({ remedies }) => remedies.some(({ settings }) => settings && !settings.allowUrl));
  const sharing = loosened.map(({ code }) => counters.leftOut[code] ?? counters.state[code] ?? 0);
  const alike = [...sharing, failure ? (counters.code[failure.code] ?? 0) : 0].reduce((sum, count) => sum + count);
  const isCounted = isQueued || alike > 0;
  const becomesSeed = own.some(({ remedies }) => remedies.some(({ addsSeed }) => addsSeed));
  const isInBudget = becomesSeed || (KINDS[history?.kind ?? 'page'].inBudget && row?.state !== 'done');
  const at = { url, settings: crawl.settings, host, isViaTrap: Boolean(history?.viaTrap) };
  const isOutside = !failure && own.some(({ code }) => code === 'out_of_scope');
  return [
    ...own,
    ...(isOutside ? privateHostObstacles(at) : []),
    ...hostObstacles(at, failure),
    ...limitObstacles(crawl, { counters, host, isInBudget, admitted: alike - Number(isCounted) }),
    ...stateObstacles(crawl),
  ];
}

function failureOf({ fate: { row, code }, history }: Traced): Problem | undefined {
  if (code !== null && row?.error) return { code, message: row.error.slice(code.length + 2) };
  return history?.revisitProblem ?? history?.rendering?.problem ?? undefined;
}

async function admissionObstacles({ database }: Context, crawl: Crawl, { fate, history }: Traced): Promise<Obstacle[]> {
  const { url, row } = fate;
  if (row && row.kind !== 'external') return history?.waiting ? [] : typeObstacles(crawl, row);
  const { settings } = crawl;
  if (history?.leftOut === 'alias') {
    const remedy = { does: 'fetch aliases too', settings: { keepAliases: true } };
    return [{ code: 'alias', message: fate.sentence, remedies: [remedy] }];
  }
  const inScope = (await scopeFor(database, crawl, [url]))(url);
  if (history) return ruleObstacles({ settings, candidate: { ...history, url }, inScope }, history.depth);
  const candidate = { url, depths: { page: 1 }, nesting: null, hint: null };
  const unlinked = fate.code
    ? { code: fate.code, message: fate.sentence }
    : { code: 'never_linked', message: 'No link to it has been seen.' };
  return [
    { ...unlinked, remedies: [ADD_SEED] },
    ...ruleObstacles({ settings: { ...settings, maxDepth: null }, candidate, inScope }, 1),
  ];
}

/** Only --documents and a recrawl ask again for a body that was skipped. */
function typeObstacles(crawl: Crawl, { url, state, status, contentType }: Row): Obstacle[] {
  if (state !== 'skipped' || (status ?? 0) >= 400) return [];
  const type = /^[\w.+-]+\/[\w.+-]+/.exec(contentType ?? '')?.[0].toLowerCase() ?? 'text/html';
  const { accept, documents } = crawl.settings;
  if (!documents && looksLikeDocument({ url, headers: [['content-type', type]] })) {
    const remedy = { does: 'fetch and read documents', settings: { documents: true } };
    return [{ code: 'skipped', message: `It seems to be a document; its type is ${type}.`, remedies: [remedy] }];
  }
  const remedy = {
    does: 'accept that type, visit all pages again',
    condition: hasEnded(crawl) ? undefined : 'once the crawl has finished',
    settings: { accept: [...(accept.length > 0 ? accept : ['text/html', 'application/xhtml+xml']), type] },
    recrawls: true,
  } as const;
  return [{ code: 'skipped', message: `--accept did not name its type, ${type}.`, remedies: [remedy] }];
}
