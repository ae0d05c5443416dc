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

const parser = new MarkdownIt({ html: true });
// The block reader decides which URLs are written.
parser.validateLink = () => true;
for (const rule of ['html_block', 'html_inline'])
  parser.renderer.rules[rule] = (tokens, index) => tokens[index]!.content.replace(NO_TAG, '&lt;');

export function readMarkdown(markdown: string, url: string): Block[] {
  const { document, limit } = parseTree(parser.render(markdown.replace(FRONT_MATTER, '```yaml\n$1\n```')));
  if (limit === undefined) return markdownBlocks(document.children, url);
  // Too much for one tree, so each half gets its own.
  const middle = markdown.length >>> 1;
  const cut = [markdown.indexOf('\n\n', middle), markdown.indexOf('\n', middle), markdown.indexOf(' ', middle)].find(
    (at) => at > 0 && at < 1.5 * middle,
  );
  if (cut === undefined) return markdownBlocks([new Element('p', {}, [new Text(markdown)])], url);
  return [...readMarkdown(markdown.slice(0, cut), url), ...readMarkdown(markdown.slice(cut), url)];
}
