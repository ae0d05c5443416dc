// Word, PowerPoint, Excel, OpenDocument, RTF and EPUB, as anydoc reads them.
import { isDeepStrictEqual } from 'node:util';
import {
  formatFromBytes,
  initSync,
  toDocument,
  type Block,
  type Inline,
  type List,
  type Table,
} from '@firecrawl/anydoc-wasm';
import { codeOf, messageOf, type Problem } from '@crawlfleet/model';
import { strFromU8, unzipSync } from 'fflate';
import { ENCRYPTED, escapeHtml, unreadable, type Conversion } from './conversion.ts';
import { marksAsTags, withMarks, withoutMarks } from './raised-text.ts';
import { withMemoryLimit } from './wasm.ts';

initSync({ module: withMemoryLimit(import.meta.resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm')) });

/** Where Office, OpenDocument and EPUB keep their Dublin Core elements. */
const PROPERTIES = /^(?:docProps\/core\.xml|meta\.xml|.*\.opf)$/;
const MAX_PROPERTIES_BYTES = 1_000_000;
const XML_ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export function convertOffice(bytes: Uint8Array): Conversion | null {
  try {
    const { marked, note } = tryToMark(bytes);
    const { blocks, notes } = toDocument(marked);
    const writer = new Writer(notes.map(({ id }) => id));
    const endnotes = notes.map((endnote) => `<li>${writer.blocks(endnote.blocks)}</li>`).join('');
    const html = marksAsTags(writer.blocks(blocks) + (endnotes && `<hr><ol>${endnotes}</ol>`));
    return { html, note, ...propertiesOf(bytes) };
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    if (code === 'encrypted') return ENCRYPTED;
    return code === 'unsupported' && !formatFromBytes(bytes) ? null : unreadable(messageOf(error));
  }
}

/** anydoc may still read an archive that cannot be rewritten. */
function tryToMark(bytes: Uint8Array): { marked: Uint8Array; note?: Problem } {
  try {
    return { marked: withMarks(bytes) };
  } catch (error) {
    const message = `Superscripts and subscripts are given as plain text (${messageOf(error)}).`;
    return { marked: bytes, note: { code: 'fallback', message } };
  }
}

/** anydoc gives only the content. */
function propertiesOf(bytes: Uint8Array): Omit<Conversion, 'html' | 'note'> {
  let [xml, count] = ['', 0];
  try {
    const files = unzipSync(bytes, {
      filter: ({ name, originalSize }) => PROPERTIES.test(name) && originalSize < MAX_PROPERTIES_BYTES && count++ === 0,
    });
    xml = Object.values(files)
      .map((file) => strFromU8(file))
      .join('');
  } catch {
    // RTF and the older Office formats are no ZIP archives.
  }
  const valueOf = (name: string): string | undefined =>
    new RegExp(`<${name}(?: [^<>]*)?>([^<]*)</`)
      .exec(xml)?.[1]
      ?.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (entity, number?: string, word?: string) =>
        number ? String.fromCodePoint(Number(`0${number}`)) : (XML_ENTITIES[word!] ?? entity),
      );
  return {
    title: valueOf('dc:title'),
    lang: valueOf('dc:language'),
    // In OpenDocument, Dublin Core tells of the last change.
    author: valueOf('meta:initial-creator') ?? valueOf('dc:creator'),
    created: valueOf('dcterms:created') ?? valueOf('meta:creation-date') ?? valueOf('dc:date'),
  };
}

const STYLE_TAGS = Object.entries({ code: 'code', strike: 'del', italic: 'em', bold: 'strong' });
const LIST_TYPES = { decimal: '1', lowerAlpha: 'a', upperAlpha: 'A', lowerRoman: 'i', upperRoman: 'I' };

const tag = (name: string, html: string, attributes = ''): string => `<${name}${attributes}>${html}</${name}>`;
const math = (tex: string, attributes = ''): string =>
  tag(
    'math',
    tag('semantics', tag('annotation', escapeHtml(withoutMarks(tex)), ' encoding="application/x-tex"')),
    attributes,
  );

/** anydoc may part a mark from the text that it marks. */
function joinTexts(inlines: Inline[]): Inline[] {
  const joined: Inline[] = [];
  for (const inline of inlines) {
    const last = joined.at(-1);
    if (last?.kind === 'text' && inline.kind === 'text' && isDeepStrictEqual(last.style, inline.style))
      last.text += inline.text ?? '';
    else joined.push(inline);
  }
  return joined;
}

class Writer {
  readonly #noteNumbers: Map<string | undefined, number>;

  constructor(noteIds: string[]) {
    this.#noteNumbers = new Map(noteIds.map((id, index) => [id, index + 1]));
  }

  blocks(blocks: Block[] = []): string {
    return blocks.map((block) => this.#block(block)).join('');
  }

  #block({ kind, level = 1, content, list, table, blocks, lang, text = '' }: Block): string {
    switch (kind) {
      case 'heading':
        return tag(`h${level}`, this.#inlines(content));
      case 'paragraph':
        return tag('p', this.#inlines(content));
      case 'list':
        return this.#list(list!);
      case 'table':
        return this.#table(table!);
      case 'blockQuote':
        return tag('blockquote', this.blocks(blocks));
      case 'codeBlock':
        return tag('pre', tag('code', escapeHtml(text), lang ? ` class="language-${escapeHtml(lang)}"` : ''));
      case 'rule':
        return '<hr>';
      case 'math':
        return tag('p', math(text, ' display="block"'));
    }
  }

  #list({ marker, start, items }: List): string {
    // The text cites a label such as `4.2(a)`, which a list's own numbers cannot give.
    const isLabelled = items.some(({ markerLabel }) => markerLabel);
    const html = items
      .map(({ blocks, markerLabel }) =>
        this.blocks(blocks).replace(/^(?:<(?:p|h\d)>)?/, (open) =>
          markerLabel ? `${open}${escapeHtml(markerLabel)} ` : open,
        ),
      )
      .map((item) => tag('li', item))
      .join('');
    return marker === 'bullet' || isLabelled
      ? tag('ul', html)
      : tag('ol', html, ` start="${start}" type="${LIST_TYPES[marker]}"`);
  }

  #table({ grid, headerRows, kind }: Table): string {
    const rows = grid.map((slots) => slots.flatMap(({ cell }) => cell ?? []));
    if (kind === 'layout') return this.blocks(rows.flat().flatMap(({ blocks }) => blocks));
    const html = rows.map((cells, row) =>
      cells.map(({ blocks, colSpan, rowSpan }) => {
        const isLine = blocks.length === 1 && blocks[0]?.kind === 'paragraph';
        const spans = colSpan * rowSpan > 1 ? ` colspan="${colSpan}" rowspan="${rowSpan}"` : '';
        return tag(
          row < headerRows ? 'th' : 'td',
          isLine ? this.#inlines(blocks[0]?.content) : this.blocks(blocks),
          spans,
        );
      }),
    );
    return tag('table', html.map((cells) => tag('tr', cells.join(''))).join(''));
  }

  #inlines(inlines: Inline[] = []): string {
    return joinTexts(inlines)
      .map((inline) => this.#inline(inline))
      .join('');
  }

  #inline({ kind, text = '', style, content, target, alt = '', source, noteId, checked }: Inline): string {
    switch (kind) {
      case 'text':
        return STYLE_TAGS.reduce(
          (html, [name, element]) => (style?.[name as keyof typeof style] ? tag(element, html) : html),
          escapeHtml(text),
        );
      case 'link':
        // No URL leads to a place within such a file.
        if (!target || target.kind === 'anchor') {
          // A raised link to one is a note's mark, and no exponent.
          return marksAsTags(this.#inlines(content)).replace(/^<sup>(\w+)<\/sup>$/, '[$1]');
        }
        return tag('a', this.#inlines(content), ` href="${escapeHtml(target.value)}"`);
      case 'image':
        return source?.url
          ? `<img src="${escapeHtml(source.url)}" alt="${escapeHtml(withoutMarks(alt))}">`
          : escapeHtml(alt);
      case 'noteRef':
        return `[${this.#noteNumbers.get(noteId) ?? '?'}]`;
      case 'lineBreak':
        return '<br>';
      case 'math':
        return math(text);
      case 'checkbox':
        return checked ? '☑ ' : '☐ ';
      case 'anchor':
        return '';
    }
  }
}
