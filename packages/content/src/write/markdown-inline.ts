// A paragraph, heading or cell as Markdown. Emphasis that a parser would not read as such is left off.
import type { Mark, Run } from './blocks.ts';
import { codeSpan, escapeText, escapeUrl, isWordCharacter } from './escape.ts';

/** No two share a character, so nested ones never run together. */
const DELIMITERS = { strong: '**', emphasis: '_', deleted: '~~' };

interface Token {
  /** A `markup` token is written as it is. */
  kind: 'text' | 'label' | 'code' | 'markup' | 'open' | 'close';
  text: string;
}

const isDelimiter = (token: Token | undefined): boolean => token?.kind === 'open' || token?.kind === 'close';
const isProse = (token: Token): boolean => token.kind === 'text' || token.kind === 'label';
const isLink = (mark: Mark): boolean => typeof mark !== 'string';

function tokenOf({ kind, text, marks, url = '' }: Run): Token {
  if (kind === 'image') return { kind: 'markup', text: `![${escapeText(text, true)}](${escapeUrl(url)})` };
  const isLabel = marks.some(isLink);
  // Even in a code span, "]:" would turn a link at the start of a paragraph into a definition.
  if (kind === 'text' || (isLabel && text.includes(']:'))) return { kind: isLabel ? 'label' : 'text', text };
  return kind === 'code' ? { kind, text } : { kind: 'markup', text: `$${codeSpan(text)}$` };
}

/** White space goes outside the marks that end or begin at it. */
function tokensOf(runs: Run[], lineBreak: string): Token[] {
  const tokens: Token[] = [];
  let open: readonly Mark[] = [];
  const closeTo = (depth: number): void => {
    for (let index = open.length - 1; index >= depth; index--) {
      const mark = open[index]!;
      if (typeof mark === 'string') tokens.push({ kind: 'close', text: DELIMITERS[mark] });
      else tokens.push({ kind: 'markup', text: `](${escapeUrl(mark.url)})` });
    }
  };
  for (const run of runs) {
    let shared = 0;
    while (shared < open.length && open[shared] === run.marks[shared]) shared++;
    closeTo(shared);
    if (tokens.length > 0 && run.gap !== '') {
      const kind = open.slice(0, shared).some(isLink) ? 'label' : 'text';
      tokens.push({ kind, text: run.gap === '\n' ? lineBreak : ' ' });
    }
    open = run.marks;
    for (const mark of open.slice(shared)) {
      tokens.push(typeof mark === 'string' ? { kind: 'open', text: DELIMITERS[mark] } : { kind: 'markup', text: '[' });
    }
    tokens.push(tokenOf(run));
  }
  closeTo(0);
  return tokens;
}

/** CommonMark 6.2, on the safe side: space or punctuation outside, or else a letter inside. `outward` is -1 or 1. */
function isFlanking(tokens: Token[], index: number, outward: number): boolean {
  let at = index + outward;
  while (isDelimiter(tokens[at])) at += outward;
  const outer = tokens[at];
  if (!outer || !isProse(outer) || /[\s!-/:-@[-`{-~\p{P}]/u.test(outer.text.at(outward < 0 ? -1 : 0)!)) return true;
  const inner = tokens[index - outward]!;
  return tokens[index]!.text !== '_' && isProse(inner) && isWordCharacter(inner.text.at(outward < 0 ? 0 : -1)!);
}

/** Drops the delimiters that would not work, and joins the tokens that then meet. */
function simplify(tokens: Token[]): Token[] {
  const dropped = new Set<number>();
  const opened: number[] = [];
  for (const [index, { kind }] of tokens.entries()) {
    if (kind === 'open') opened.push(index);
    if (kind !== 'close') continue;
    const start = opened.pop()!;
    if (!isFlanking(tokens, start, -1) || !isFlanking(tokens, index, 1)) dropped.add(start).add(index);
  }
  const kept: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    if (dropped.has(index)) continue;
    const last = kept.at(-1);
    if (token.kind === 'open' && last?.kind === 'close' && last.text === token.text) kept.pop();
    else if (last?.kind === token.kind && (isProse(token) || token.kind === 'code')) last.text += token.text;
    else kept.push(token);
  }
  return kept;
}

export function inlineMarkdown(runs: Run[], lineBreak: '\n' | ' '): string {
  const tokens = simplify(tokensOf(runs, lineBreak));
  let markdown = '';
  for (const [index, token] of tokens.entries()) {
    if (!isProse(token)) {
      markdown += token.kind === 'code' ? codeSpan(token.text) : token.text;
      continue;
    }
    const text = escapeText(token.text, token.kind === 'label');
    // Before a link, "!" would make an image of it.
    markdown += text.endsWith('!') && tokens[index + 1]?.text === '[' ? `${text.slice(0, -1)}\\!` : text;
  }
  const mayDefineLink = tokens[0]?.kind === 'text' && markdown.startsWith('[') && markdown.includes(']:');
  return mayDefineLink ? `\\${markdown}` : markdown;
}
