import { URL_KINDS } from '@crawlfleet/model';
import { admissionRules, depthsOfUrl, mayBeAlias, type Admission, type Discovery } from '@crawlfleet/rules';
import { requestTagOf, resolveUrl, strippedParams } from '@crawlfleet/url';
import { admit } from '../admit/admit.ts';
import { scopeFor } from '../admit/scope.ts';
import { STORED_URL, UrlChanges, type StoredUrl } from '../admit/url-changes.ts';
import type { CrawlTransaction } from '../crawl-transaction.ts';
import { changeKinds } from '../recheck/kind-changes.ts';
import { parseRequest, REQUEST_OF_URL } from '../requests.ts';
import type { Range } from './ranges.ts';
import { withdraw, withhold } from './withhold.ts';

interface Unfetched extends StoredUrl {
  url: string;
  referrerId: number | null;
  hops: number;
  /** Only of a URL that has a query. */
  details: string | null;
}

const UNFETCHED = `
  SELECT ${STORED_URL}, url, hops, referrer_id AS "referrerId",
    CASE WHEN url LIKE '%?%' THEN ${REQUEST_OF_URL} END AS details
  FROM urls u
  WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND (left_out = 'out_of_scope' OR NOT $4)
    AND (SELECT true FROM pages WHERE crawl_id = $1 AND url_id = u.id) IS NULL`;

const OF_SEVERAL_KINDS = `
  SELECT id FROM urls WHERE crawl_id = $1 AND id > $2 AND id <= $3 AND left_out IS NULL AND depths IS NOT NULL`;

const WAITING_WITH_ROW = `
  SELECT url_id AS id FROM frontier f WHERE crawl_id = $1 AND url_id > $2 AND url_id <= $3
    AND (SELECT true FROM pages WHERE crawl_id = $1 AND url_id = f.url_id)`;

/** Applies today's rules to URLs that are queued or left out, and to those that could be of another kind. */
export async function reapplyRules(
  transaction: CrawlTransaction,
  range: Range,
  onlyOutOfScope: boolean,
): Promise<void> {
  const { settings } = transaction.crawl;
  const urls = await transaction.sql.query<Unfetched>(UNFETCHED, [...range, onlyOutOfScope]);
  const inScope = await scopeFor(
    transaction.sql,
    transaction.crawl,
    urls.map(({ url }) => url),
  );
  const judge = admissionRules(settings);
  const options = { stripParam: strippedParams(settings), keepsRoute: true };
  const replacements: Discovery[] = [];
  const admissionOf = (unfetched: Unfetched): Admission => {
    const { url, referrerId, hops, hint, viaTrap } = unfetched;
    const depths = depthsOfUrl(unfetched);
    const resolved = url.includes('?') && resolveUrl(url, undefined, options);
    const stripped = typeof resolved === 'string' ? resolved + requestTagOf(url) : url;
    if (stripped === url) {
      const admission = judge({ ...unfetched, depths }, inScope(url));
      const staysAlias =
        unfetched.leftOut === 'alias' && admission.kind === 'page' && mayBeAlias({ url, paths: [] }, settings);
      return staysAlias ? { ...admission, leftOut: admission.leftOut ?? 'alias' } : admission;
    }
    const request = parseRequest(unfetched.details);
    const requests = request && new Map([[stripped, request]]);
    const path = { urls: [stripped], hints: new Map([[stripped, hint]]), requests, referrerId, hops, viaTrap, cash: 0 };
    for (const kind of URL_KINDS) {
      const depth = depths[kind];
      if (depth !== undefined) replacements.push({ ...path, kind, depth, nesting: unfetched.nesting ?? 0 });
    }
    return { kind: unfetched.kind, leftOut: 'strip_param' };
  };
  const judged = urls.map((url) => ({ url, ...admissionOf(url) }));
  const changed = judged.filter(({ url, leftOut }) => leftOut !== url.leftOut);

  const withdrawn = await withdraw(
    transaction,
    changed.filter(({ url }) => url.leftOut === null).map(({ url }) => url),
  );
  const changes = new UrlChanges(transaction.crawl);
  for (const { url, kind, leftOut } of changed) {
    // A URL that was no longer in the frontier has been fetched, and keeps its row.
    if (url.leftOut !== null || withdrawn.has(url.id))
      changes.update(url, { ...url, kind, leftOut, depths: depthsOfUrl(url), request: parseRequest(url.details) });
  }
  await changes.write(transaction.sql);
  await transaction.sql.batch({ promotions: (await admit(transaction, replacements)).promotions });

  const waiting = onlyOutOfScope ? [] : await transaction.sql.query<{ id: number }>(WAITING_WITH_ROW, range);
  const withheld = await withhold(
    transaction,
    waiting.map(({ id }) => id),
  );
  transaction.count('total', 'notRevisited', withheld.size);

  const ofOtherKind = judged.filter(({ url, kind }) => kind !== url.kind).map(({ url }) => url);
  const ofSeveralKinds = await transaction.sql.query<{ id: number }>(OF_SEVERAL_KINDS, range);
  await changeKinds(
    transaction,
    [...ofOtherKind, ...ofSeveralKinds].map(({ id }) => id),
  );
}
