// A unified diff as markup. The signs stay, so that it reads without colour too.
import { html, type Content, type Html } from '../html.ts';

const PARTS: Record<string, string> = { row: 'Title and records', page: 'Whole page' };

const wordsOf = (line: string): string[] => line.slice(1).match(/[\p{L}\p{N}]{1,30}|[^]/gu) ?? [];

/** A paragraph is one line, so what lies between the start and the end that it shares with its other version is marked. */
function marked(line: string, other: string | undefined): Content {
  if (other === undefined) return line;
  const [own, others] = [wordsOf(line), wordsOf(other)];
  const most = Math.min(own.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === others[start]) start++;
  while (start + end < most && own.at(-1 - end) === others.at(-1 - end)) end++;
  const part = (from: number, to?: number): string => own.slice(from, to).join('');
  const middle = part(start, own.length - end);
  if (!middle || start + end === 0) return line;
  return [line.charAt(0), part(0, start), html`<mark>${middle}</mark>`, part(own.length - end)];
}

function edit(text: string): Content {
  const lines = text.replace(/\n$/, '').split('\n');
  const removed = lines.filter((line) => line.startsWith('-'));
  const added = lines.slice(removed.length);
  const isPaired = removed.length === added.length;
  return [
    removed.map((line, index) => html`<del dir="auto">${marked(line, isPaired ? added[index] : undefined)}</del>`),
    added.map((line, index) => html`<ins dir="auto">${marked(line, isPaired ? removed[index] : undefined)}</ins>`),
  ];
}

// A part's header, a run of removed lines with the added ones after it, or any other line. A header is known by the
// hunk after it, since a page's own lines may begin with dashes too.
const HEADER = String.raw`--- [^\n]*\n\+\+\+ [^\n]*\n@@[^\n]*\n?`;
const PIECES = new RegExp(
  String.raw`(?<header>${HEADER})|(?<run>(?=[-+])(?:(?!${HEADER})-[^\n]*\n?)*(?:\+[^\n]*\n?)*)|[^\n]+\n?`,
  'g',
);

export function diffBlock(diff: string): Html {
  const pieces = [...diff.matchAll(PIECES)].map(({ 0: text, groups = {} }) => {
    if (groups['header']) return html`<b>${PARTS[/ \((row|page)\)"?\n/.exec(text)?.[1] ?? ''] ?? 'Main content'}</b>`;
    if (groups['run']) return edit(text);
    return text.startsWith('@@') ? html`<hr />` : html`<span dir="auto">${text.replace(/\n$/, '')}</span>`;
  });
  return html`<div class="diff">${pieces}</div>`;
}
