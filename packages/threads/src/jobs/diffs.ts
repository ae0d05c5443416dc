import { loadDocuments, type ContentSettings } from '@crawlfleet/content';
import type { Capture, Problem } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { formatPatch, FILE_HEADERS_ONLY, structuredPatch, type StructuredPatch } from 'diff';
import type { Enter } from '../limits.ts';
import { readContents } from './contents.ts';

const TIMEOUT_MS = 2000;
const MAX_LENGTH = 100_000;

type Pair<Each> = [before: Each, after: Each];

export interface Versions {
  url: string;
  /** Null stands for no page. The pair is null if the bytes of one are missing. */
  captures: Pair<Capture | null> | null;
  /** What the rows say, as lines of text. */
  rows: Pair<string>;
}

export interface Diff {
  diff: string;
  notes: Problem[];
}

const TOO_DIFFERENT = {
  code: 'too_different',
  message: 'The versions took too long to compare, so all of one is shown as replaced by all of the other.',
};
const CUT = { code: 'cut', message: `Only the first ${MAX_LENGTH.toLocaleString('en')} characters are given.` };
const OUTSIDE = { code: 'whole_page', message: 'The main content is the same, so the whole page was compared.' };

function unified(name: string, texts: Pair<string>, notes: Problem[]): string {
  if (texts[0] === texts[1]) return '';
  const [before, after] = texts.map((text) => text && `${text}\n`) as Pair<string>;
  const compare = (one: string, other: string): StructuredPatch => structuredPatch(name, name, one, other);
  let patch = structuredPatch(name, name, before, after, undefined, undefined, { context: 3, timeout: TIMEOUT_MS });
  if (!patch) {
    notes.push(TOO_DIFFERENT);
    patch = compare(before, '');
    const hunks = [...patch.hunks, ...compare('', after).hunks];
    const [oldLines, newLines] = [hunks[0]?.oldLines ?? 0, hunks.at(-1)?.newLines ?? 0];
    patch.hunks = [{ oldStart: 1, oldLines, newStart: 1, newLines, lines: hunks.flatMap(({ lines }) => lines) }];
  }
  return formatPatch(patch, FILE_HEADERS_ONLY);
}

/** What a recrawl compares, which is more than the Markdown. Null if a tree cannot be had. */
async function noticedText(capture: Capture, settings: ContentSettings, withContent: boolean): Promise<string | null> {
  const { PageDocument } = await loadDocuments();
  try {
    const lines = PageDocument.unconverted(new Body(capture, settings)).noticedLines(settings);
    return lines.flatMap(({ text, isContent }) => (withContent || !isContent ? text : [])).join('\n');
  } catch {
    return null;
  }
}

async function diffOf({ url, captures, rows }: Versions, settings: ContentSettings, enter: Enter): Promise<Diff> {
  const notes: Problem[] = [];
  async function markdownDiff(pair: Pair<Capture | null>): Promise<string> {
    const texts: Pair<string> = ['', ''];
    const input = { forms: ['markdown' as const], settings };
    for (const [side, capture] of pair.entries()) {
      for await (const { markdown, note } of readContents(capture ? [{ ...capture, url }] : [], input, enter)) {
        texts[side] = markdown?.trimEnd() ?? '';
        if (note && !notes.some(({ code }) => code === note.code)) notes.push(note);
      }
    }
    return unified(url, texts, notes);
  }

  enter('page');
  let diff = captures ? await markdownDiff(captures) : '';
  if (captures?.[0] && captures[1]) {
    enter('content');
    const before = await noticedText({ ...captures[0], url }, settings, !diff);
    const after = await noticedText({ ...captures[1], url }, settings, !diff);
    enter('page');
    const rest = before === null || after === null ? '' : unified(`${url} (page)`, [before, after], notes);
    if (rest && !diff) notes.push(OUTSIDE);
    diff += rest;
  }
  // The row comes first, so that a cut leaves it.
  diff = unified(`${url} (row)`, rows, notes) + diff;
  if (diff.length <= MAX_LENGTH) return { diff, notes };
  return { diff: diff.slice(0, MAX_LENGTH).replace(/[\ud800-\udbff]$/, ''), notes: [...notes, CUT] };
}

/** Unified diffs between versions of pages. */
export async function* makeDiffs(
  pages: Versions[],
  { settings }: { settings: ContentSettings },
  enter: Enter,
): AsyncIterable<Diff> {
  for (const versions of pages) yield await diffOf(versions, settings, enter);
}
