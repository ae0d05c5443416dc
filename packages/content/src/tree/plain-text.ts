import { TokenizerMode, type Tokenizer } from 'parse5';
import { BLOCKS } from './elements.ts';
import { RunTokenizer } from './tokenizer.ts';

const SKIPPED = new Map<string, Tokenizer['state']>([
  ['script', TokenizerMode.SCRIPT_DATA],
  ['style', TokenizerMode.RAWTEXT],
  ['iframe', TokenizerMode.RAWTEXT],
  ['title', TokenizerMode.RCDATA],
]);

/** All the text of a page, a block a line. It builds no tree, so it needs no limit. */
export function plainText(markup: string): string {
  const lines: string[] = [];
  let line = '';
  let isSkipped = false;
  const endLine = (): void => {
    const words = line.replace(/\s+/g, ' ').trim();
    if (words !== '') lines.push(words);
    line = '';
  };
  const onTag = (name: string): void => {
    if (name === 'td' || name === 'th' || name === 'option') line += ' ';
    else if (name === 'br' || BLOCKS.has(name)) endLine();
  };
  const onCharacter = ({ chars }: { chars: string }): void => {
    if (!isSkipped) line += chars;
  };
  const ignore = (): void => {};
  const tokenizer: Tokenizer = new RunTokenizer(
    {},
    {
      onStartTag({ tagName, selfClosing }) {
        const state = selfClosing ? undefined : SKIPPED.get(tagName);
        isSkipped = state !== undefined;
        tokenizer.state = state ?? TokenizerMode.DATA;
        onTag(tagName);
      },
      onEndTag({ tagName }) {
        isSkipped = false;
        onTag(tagName);
      },
      onCharacter,
      onWhitespaceCharacter: onCharacter,
      onEof: endLine,
      onNullCharacter: ignore,
      onComment: ignore,
      onDoctype: ignore,
      onParseError: null,
    },
  );
  tokenizer.write(markup, true);
  return lines.join('\n');
}
