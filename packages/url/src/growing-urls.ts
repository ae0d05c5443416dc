// Links that a faulty page builds from its own URL, so that each visit makes a longer one.

/** `%` escaped three times over. */
const ESCAPED_AGAIN = '%252525';
const AMP_RUN = /(?:amp(?:;|%(?:25)*3B)){3}/;
/** The start of a query within a value, however often it was escaped. */
const INNER_QUERY = /(?:\?|%(?:25)*3F)[\w.-]+(?:=|%(?:25)*3D)/g;
/** A sign-in by way of another site nests two, under different names. */
const MAX_INNER_QUERIES = 2;

export function isEscapedRepeatedly(normalUrl: string): boolean {
  return normalUrl.includes(ESCAPED_AGAIN);
}

/** Whether a query holds itself, as a return address that is passed on does, or has gathered `amp;`. */
export function hasRepeatingQuery(normalUrl: string): boolean {
  const mark = normalUrl.indexOf('?');
  if (mark === -1) return false;
  const query = normalUrl.slice(mark + 1);
  if (AMP_RUN.test(query) || isEscapedRepeatedly(query)) return true;
  if (!query.includes('?') && !query.includes('3F')) return false;
  return (query.match(/\?[\w.-]+=/g)?.length ?? 0) > MAX_INNER_QUERIES || query.split('&').some(nestsItself);
}

function nestsItself(pair: string): boolean {
  const inner = pair.match(INNER_QUERY) ?? [];
  return (
    inner.length > MAX_INNER_QUERIES ||
    (inner.length > 1 && new Set(inner.map(nameOf)).size === 1 && nameOf(inner[0]!) === pair.split('=', 1)[0])
  );
}

const nameOf = (innerQuery: string): string => innerQuery.replace(/^\?|=$|%(?:25)*3[DF]/g, '');

/** Whether `longer` is `path` with a run of its segments doubled: what `news/` makes of `/a/news/`. */
export function doublesSegments(path: string, longer: string): boolean {
  const added = longer.length - path.length;
  if (added < 2) return false;
  let common = 0;
  while (common < path.length && path[common] === longer[common]) common++;
  const run = longer.slice(common, common + added);
  return run.includes('/') && path.endsWith(run, common) && longer.endsWith(path.slice(common));
}
