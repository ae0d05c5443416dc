import vm from 'node:vm';
import { gfm } from '@joplin/turndown-plugin-gfm';
import { Readability } from '@mozilla/readability';
import { convert } from 'html-to-text';
import { parseHTML } from 'linkedom';
import { parse, serialize } from 'parse5';
import TurndownService from 'turndown';

/** Building and scoring a tree takes far more than linear time on hostile markup. */
const TIME_LIMIT_MS = 10_000;
const NOT_CONTENT = 'nav, [role=navigation], body > header, body > footer, script, style, noscript, template';

const turndown = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced' }).use(gfm);

const TEXT_OPTIONS = {
  wordwrap: false as const,
  selectors: [
    { selector: 'a', options: { ignoreHref: true } },
    { selector: 'img', format: 'skip' },
    { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false, maxColumnWidth: Infinity } },
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
  ],
};

function mainHtml(html: string, url: string): string {
  // linkedom does not supply the elements that a page may leave out, such as its body.
  const { document } = parseHTML(serialize(parse(html)));
  for (const element of document.querySelectorAll(NOT_CONTENT)) element.remove();
  const base = URL.parse(document.querySelector('base[href]')?.getAttribute('href') ?? '', url)?.href ?? url;
  Object.defineProperties(document, { baseURI: { value: base }, documentURI: { value: url } });
  return new Readability(document).parse()?.content ?? '';
}

/** A page's content without its navigation. Null if that takes too long, or the markup nests too deeply. */
export function mainContent(html: string, url: string, forms: string[]): { text?: string; markdown?: string } | null {
  const work = (): object => {
    const main = mainHtml(html, url);
    return {
      text: forms.includes('text') ? convert(main, TEXT_OPTIONS) : undefined,
      markdown: forms.includes('markdown') ? turndown.turndown(main) : undefined,
    };
  };
  try {
    return vm.runInNewContext('work()', { work }, { timeout: TIME_LIMIT_MS }) as object;
  } catch {
    return null;
  }
}
