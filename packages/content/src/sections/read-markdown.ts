// Blocks of content that came as Markdown, such as a Markdown file or a document.
import { Element, Text } from 'domhandler';
import MarkdownIt from 'markdown-it';
import { BLOCKS } from '../tree/elements.ts';
import { parseTree } from '../tree/parse.ts';
import type { Block } from '../write/blocks.ts';
import { markdownBlocks } from '../write/markdown.ts';

const INLINE = 'a|abbr|b|br|code|del|em|i|img|kbd|mark|picture|s|small|source|span|strong|sub|sup|u';
/** `Vec<String>` is text, though a browser would hide half of it. */
const NO_TAG = new RegExp(`<(?!!--|/?(?:${[...BLOCKS, INLINE].join('|')})[\\s/>])`, 'g');
/** Markdown would take it for a rule and a heading. */
const FRONT_MATTER = /^---\r?\n(\w[\w -]*:[^`]*?)\n---(?=\r?\n|$)/;

/** The parser skips what lies deeper. */
const MAX_NESTING = 100;

const parser = new MarkdownIt({ html: true, maxNesting: MAX_NESTING });
// The block reader decides which URLs are written.
parser.validateLink = () => true;
for (const rule of ['html_block', 'html_inline'])
  parser.renderer.rules[rule] = (tokens, index) => tokens[index]!.content.replace(NO_TAG, '&lt;');

// A footnote of one word would be taken for the address of a link.
parser.block.ruler.before('reference', 'footnote', (state, line) => {
  const content = state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]);
  if (!/^\[\^[^\]]+\]:/.test(content)) return false;
  state.push('paragraph_open', 'p', 1);
  Object.assign(state.push('inline', '', 0), { content, children: [] });
  state.push('paragraph_close', 'p', -1);
  state.line = line + 1;
  return true;
});

function htmlOf(markdown: string): string {
  const tokens = parser.parse(markdown.replace(FRONT_MATTER, '```yaml\n$1\n```'), {});
  if (tokens.some(({ level }) => level >= MAX_NESTING - 1)) throw new Error(`its Markdown nests ${MAX_NESTING} deep`);
  return parser.renderer.render(tokens, parser.options, {});
}

export function readMarkdown(markdown: string, url: string): Block[] {
  const { document, limit } = parseTree(htmlOf(markdown));
  if (limit === undefined) return markdownBlocks(document.children, url);
  // Too much for one tree, so each half gets its own.
  const middle = markdown.length >>> 1;
  const cut = [markdown.indexOf('\n\n', middle), markdown.indexOf('\n', middle), markdown.indexOf(' ', middle)].find(
    (at) => at > 0 && at < 1.5 * middle,
  );
  if (cut === undefined) return markdownBlocks([new Element('p', {}, [new Text(markdown)])], url);
  return [...readMarkdown(markdown.slice(0, cut), url), ...readMarkdown(markdown.slice(cut), url)];
}
