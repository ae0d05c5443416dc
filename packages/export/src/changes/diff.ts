import type { Capture, ChangeLine, PageVersion, Problem } from '@crawlfleet/model';
import type { RecordLocation, StoredChange } from '@crawlfleet/queries';
import { SPARE_CORES, ThreadPool, TREE_LIMITS } from '@crawlfleet/threads';
import type { Source } from '../source.ts';

export const DIFFS_IN_FLIGHT = SPARE_CORES + 2;

let pool: ThreadPool | undefined;
const threads = (): ThreadPool => (pool ??= new ThreadPool(SPARE_CORES, { ...TREE_LIMITS, idleMs: 30_000 }));

const NOT_SHOWN = {
  code: 'not_in_markdown',
  message: "The change is in nothing that a diff shows. Compare the two versions' bytes.",
};

function bytesMissing(before: boolean, after: boolean): Problem {
  const which = before && after ? 'both versions' : `the ${before ? 'earlier' : 'later'} version`;
  return { code: 'no_bytes', message: `The bytes of ${which} are no longer stored, so the content was not compared.` };
}

/** Only what differs, a value of a record to a line. */
function rowsOf({ change, before, after }: StoredChange): [string, string] {
  if (!before || change === 'gone') return ['', ''];
  const names: (keyof PageVersion)[] = after.state === 'done' ? ['title'] : ['state', 'status', 'location'];
  const textOf = (version: PageVersion): string => {
    const own = names.flatMap((name) =>
      (before[name] ?? null) === (after[name] ?? null) ? [] : [[name, version[name] ?? null] as const],
    );
    return [...own, ...Object.entries(version.differing ?? {})]
      .map(([name, value]) => `${name}: ${JSON.stringify(value, null, 2)}`)
      .join('\n');
  };
  return [textOf(before), textOf(after)];
}

export async function diffOf(
  { archives, crawl, signal }: Source,
  logged: StoredChange,
): Promise<Pick<ChangeLine, 'diff' | 'diffNote'>> {
  /** Null if there was no page, and undefined if its bytes are missing. */
  const load = async (isPage: boolean, record: RecordLocation | null): Promise<Capture | null | undefined> =>
    isPage ? ((record && (await archives.read(record))) ?? undefined) : null;
  const [before, after] = await Promise.all([
    load(logged.before?.state === 'done', logged.beforeRecord),
    load(logged.after.state === 'done' && logged.change !== 'gone', logged.afterRecord),
  ]);
  const isMissing = before === undefined || after === undefined;

  const { encoding, maxSize, documents, maxDocumentSize, content, drop } = crawl.settings;
  const input = { settings: { encoding, maxSize, documents, maxDocumentSize, content, drop } };
  const { results } = await threads().run(
    'diffs',
    [{ url: logged.url, captures: isMissing ? null : [before, after], rows: rowsOf(logged) }],
    async () => input,
    signal,
  );
  const { diff, notes } = results[0]!;
  if (isMissing) notes.unshift(bytesMissing(before === undefined, after === undefined));
  if (!diff && notes.length === 0) notes.push(NOT_SHOWN);
  const [first] = notes;
  return {
    diff: diff || null,
    diffNote: first ? `${first.code}: ${notes.map(({ message }) => message).join(' ')}` : null,
  };
}
