import { unpackCapture } from '@crawlfleet/archive';
import { loadDocuments, type ModuleBundle } from '@crawlfleet/content';
import {
  CrawlfleetError,
  KINDS,
  messageOf,
  type HookFacts,
  type ParsedPage,
  type Problem,
  type Span,
  type UrlKind,
} from '@crawlfleet/model';
import {
  Body,
  dropSessionIds,
  isListing,
  readConverted,
  readPage,
  shortHash,
  TrapWatch,
  type ReadSettings,
  type Trap,
} from '@crawlfleet/reader';
import { LRUCache } from 'lru-cache';
import { commitSizeOf, MAX_COMMIT_SIZE } from '../commit-size.ts';
import { StepCrashed, type Enter } from '../limits.ts';
import { LinkTable, type SharedLinks } from '../shared-links.ts';
import { pluginOf } from './plugins.ts';
import { applyRendering, needsBrowser } from './rendering.ts';

interface StoredRecord {
  span: Span;
  kind: UrlKind;
  /** A page that is read for the first time may show a trap. */
  isNew: boolean;
  /** `--render` may ask for a browser. */
  isRenderable: boolean;
  /** Where a script sent the browser. */
  navigatedTo?: string;
  /** Looked up only for a plug-in. */
  hookFacts?: HookFacts;
}

interface Input {
  crawlId: number;
  settings: ReadSettings;
  plugin: ModuleBundle | null;
  segment: Uint8Array | null;
}

/** Null if the bytes are not stored. */
export type Reading =
  { page: ParsedPage; trap?: Trap | null; listKey?: string } | { problem: Problem } | { needsBrowser: true } | null;

const watches = new LRUCache<number, TrapWatch>({ max: 16, memoMethod: () => new TrapWatch() });

/** Reads as many pages as one commit should hold. Their links come apart, for `linksOf`. */
export async function* readPages(
  records: StoredRecord[],
  input: Input,
  enter: Enter,
): AsyncIterable<{ reading: Reading; links: SharedLinks }> {
  let table = new LinkTable();
  let size = 0;
  for (const record of records) {
    const reading = await readRecord(record, input, enter).catch((error: unknown) => ({ problem: problemOf(error) }));
    const page = reading && 'page' in reading ? reading.page : null;
    size += page ? commitSizeOf(page) : 1;
    yield { reading, links: table.share(page?.links.splice(0) ?? []) };
    // After a hook, each page is a message of its own.
    if (input.plugin) table = new LinkTable();
    if (size >= MAX_COMMIT_SIZE) return;
  }
}

async function readRecord(record: StoredRecord, input: Input, enter: Enter): Promise<Reading> {
  const { crawlId, settings, plugin, segment } = input;
  const { span, kind, hookFacts = { depth: 0 } } = record;
  if (!segment) return null;
  enter('page');
  const capture = unpackCapture(segment.subarray(span.offset, span.offset + span.length));
  const body = new Body(capture, settings);
  if (body.fault) throw body.fault;
  let page = readPage(body, kind, settings);
  if (!KINDS[kind].isFollowed) return { page };
  if (record.isRenderable && needsBrowser(page, body, settings)) return { needsBrowser: true };
  applyRendering(page, capture, record.navigatedTo);
  // A trap is a pattern of URLs, which says nothing of what a POST asked for.
  const mayShowTrap = record.isNew && !capture.method && KINDS[kind].isDocument && page.charset !== null;
  const duplicate = mayShowTrap ? watches.memo(crawlId).observe(capture, page, settings) : null;
  if (duplicate) page.trapPattern = duplicate.pattern;
  const listKey = mayShowTrap ? watches.memo(crawlId).lists.keyOf(capture, page, settings) : undefined;

  const hasFields = settings.extract.length > 0 && body.isPage && !isListing(body, kind, settings);
  const comparesContent = (settings.content !== null || settings.drop.length > 0) && body.isPage;
  const isDocument = body.format === 'pdf' || body.format === 'office';
  if (hasFields || comparesContent || plugin || isDocument) {
    const { PageDocument, runHooks, selectFields } = await loadDocuments();
    const document = await PageDocument.open(body, () => enter('document'));
    enter('page');
    const { markup, note } = document.converted ?? {};
    if (markup) {
      // Where some of the text could not be read, only the bytes show a change.
      Object.assign(page, readConverted(capture, markup, settings), note && { textHash: page.textHash });
    }
    try {
      if (hasFields) {
        enter('fields');
        Object.assign(page, selectFields(document.$, settings.extract));
      }
    } catch (error) {
      // A page that takes too long, or nests too deep for a selector, has no fields.
      if (!(error instanceof StepCrashed || error instanceof RangeError)) throw error;
      page.dataError = `--extract: It was given up, since ${error.message}.`;
    }
    enter('page');
    if (comparesContent) {
      // A recrawl then compares what `--content` and `--drop` leave, and not all the visible text.
      const { text = '' } = document.mainContent(['text'], settings);
      page.textHash = shortHash(`${page.title ?? ''}\n${text.replace(/\s+/g, '')}`);
    }
    // Hooks come last, since they may change the tree.
    if (plugin) page = await runHooks(() => pluginOf(plugin), document, page, { ...hookFacts, settings, enter });
    if (note) page.dataError = [`${note.code}: ${note.message}`, page.dataError].filter(Boolean).join(' ');
    if (document.queryLimit) page.dataError ??= `Selectors saw only the start, since ${document.queryLimit}.`;
  }
  if (!settings.keepSessionIds) dropSessionIds(page, capture.url);
  return { page, trap: duplicate?.trap, listKey };
}

function problemOf(error: unknown): Problem {
  if (error instanceof CrawlfleetError) return { code: error.code, message: error.message };
  const what = error instanceof StepCrashed ? 'Reading this page stopped the parser' : 'The page could not be read';
  return { code: 'parser_crashed', message: `${what} (${messageOf(error)}).` };
}
