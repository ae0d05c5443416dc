// A PDF's lines of text and its links, as PDFium reads them.
import { init } from '@embedpdf/pdfium';
import { counted, formatCount, type Problem } from '@crawlfleet/model';
import {
  ENCRYPTED,
  escapeHtml,
  MAX_LENGTH,
  MAX_MEMORY_MB,
  TOO_LONG,
  unreadable,
  type Conversion,
} from './conversion.ts';
import { layOut, type Line } from './pdf-layout.ts';
import { withMemoryLimit } from './wasm.ts';

let isOutOfMemory = false;
const api = await init({
  wasmBinary: withMemoryLimit(import.meta.resolve('@embedpdf/pdfium/pdfium.wasm')),
  print() {},
  // PDFium leaves out a stream that it has no room for, and only this message tells.
  printErr: (message: string) => void (isOutOfMemory ||= /^(?:Failed to grow|Cannot enlarge)/.test(message)),
});
api.PDFiumExt_Init();

/** The package's types leave out the views of its memory, which are replaced whenever that grows. */
const runtime = api.pdfium as unknown as { HEAPU8: Uint8Array; HEAPF32: Float32Array; HEAPF64: Float64Array };
const { malloc, free } = api.pdfium.wasmExports;

/** Room for what a call gives back. */
const OUT_BYTES = 16_384;
const out = malloc(OUT_BYTES);
const floats = (count: number): number[] => [...runtime.HEAPF32.subarray(out / 4, out / 4 + count)];
/** `length` counts the terminator. PDFium writes nothing if there is too little room. */
const stringOf = (length: number, encoding: 'utf8' | 'utf16le'): string =>
  length > OUT_BYTES ? '' : Buffer.from(runtime.HEAPU8.buffer, out, length).toString(encoding).replaceAll('\0', '');

// From fpdfview.h and fpdf_edit.h.
const [PASSWORD_ERROR, SECURITY_ERROR] = [4, 5];
const [IMAGE_OBJECT, FORM_OBJECT] = [3, 5];
/** Stands for a hyphen that ends a line within a word. */
const HYPHEN = 2;
const FIXED_WIDTH_FONT = /mono(?!type)|courier|consolas|menlo|typewriter|cmtt|sftt/i;

type Place = Pick<Line, 'x' | 'y' | 'size'>;

interface Link {
  href: string;
  /** Left, top, right and bottom, from the page's lower left corner. */
  box: number[];
  hasText?: boolean;
}

export function convertPdf(bytes: Uint8Array): Conversion {
  isOutOfMemory = false;
  const file = malloc(bytes.length);
  if (file === 0) throw new Error(`it needs over ${MAX_MEMORY_MB} MiB of memory`);
  runtime.HEAPU8.set(bytes, file);
  const document = api.FPDF_LoadMemDocument(file, bytes.length, '');
  const isLocked = document === 0 && [PASSWORD_ERROR, SECURITY_ERROR].includes(api.FPDF_GetLastError());
  const result = document ? readDocument(document) : isLocked ? ENCRYPTED : unreadable('it is damaged or incomplete');
  if (isOutOfMemory) throw new Error(`it needs over ${MAX_MEMORY_MB} MiB of memory`);
  api.FPDF_CloseDocument(document);
  free(file);
  return result;
}

function readDocument(document: number): Conversion {
  const count = api.FPDF_GetPageCount(document);
  const pages: Line[][] = [];
  let [length, scanned, damaged, otherLinks] = [0, 0, 0, ''];
  while (pages.length < count && length <= MAX_LENGTH) {
    const page = api.FPDF_LoadPage(document, pages.length);
    const links = page ? linksOf(document, page) : [];
    const lines = page ? linesOf(page, links) : [];
    if (!page) damaged += 1;
    else if (lines.length === 0 && hasPicture(page)) scanned += 1;
    api.FPDF_ClosePage(page);
    pages.push(lines);
    const bare = links.map(({ href, hasText }) => (hasText ? '' : `<a href="${href}"></a>`)).join('');
    otherLinks += bare;
    length += lines.reduce((sum, { html }) => sum + html.length, bare.length);
  }
  const property = (name: string): string => stringOf(api.FPDF_GetMetaText(document, name, out, OUT_BYTES), 'utf16le');
  return {
    html: layOut(pages) + otherLinks,
    title: property('Title'),
    author: property('Author'),
    created: /^(?:D:)?(\d{8})/.exec(property('CreationDate'))?.[1],
    lang: stringOf(api.FPDFCatalog_GetLanguage(document, out, OUT_BYTES), 'utf16le'),
    note: pages.length < count ? TOO_LONG : noteOn(count, scanned, damaged),
  };
}

function noteOn(count: number, scanned: number, damaged: number): Problem | undefined {
  const share = (some: number): string => `${formatCount(some)} of ${counted(count, 'page')}`;
  if (damaged > 0)
    return { code: 'unreadable', message: `The document is damaged: ${share(damaged)} could not be read.` };
  const message = `The document has only pictures on ${share(scanned)}, as a scan has. Text in pictures is not read.`;
  return scanned > 0 ? { code: 'scanned', message } : undefined;
}

function hasPicture(page: number): boolean {
  for (let index = api.FPDFPage_CountObjects(page) - 1; index >= 0; index--) {
    const type = api.FPDFPageObj_GetType(api.FPDFPage_GetObject(page, index));
    if (type === IMAGE_OBJECT || type === FORM_OBJECT) return true;
  }
  return false;
}

function linksOf(document: number, page: number): Link[] {
  const links: Link[] = [];
  for (let index = 0, count = api.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation));
    const href = stringOf(api.FPDFAction_GetURIPath(document, action, out, OUT_BYTES), 'utf8');
    if (href && api.FPDFAnnot_GetRect(annotation, out)) links.push({ href: escapeHtml(href), box: floats(4) });
    api.FPDFPage_CloseAnnot(annotation);
  }
  return links;
}

function linesOf(page: number, links: Link[]): Line[] {
  const text = api.FPDFText_LoadPage(page);
  const count = api.FPDFText_CountChars(text);
  const lines: Line[] = [];
  let characters: [index: number, character: string][] = [];
  for (let index = 0; index <= count; index++) {
    const code = index < count ? api.FPDFText_GetUnicode(text, index) : 0x0a;
    if (code === 0x0a || code === HYPHEN) {
      if (characters.length > 0) lines.push(lineOf(text, characters, links, code === HYPHEN));
      characters = [];
    } else if (code > 0x20 ? code <= 0x10ffff : characters.length > 0 && (code === 0x20 || code === 0x09)) {
      characters.push([index, String.fromCodePoint(code)]);
    }
  }
  api.FPDFText_ClosePage(text);
  return lines;
}

function lineOf(text: number, characters: [number, string][], links: Link[], isHyphenated: boolean): Line {
  const inked = characters.filter(([, character]) => character > ' ').map(([index]) => index);
  // A line may begin or end with a bullet, a large initial or a note's mark.
  const sampled = [0, inked.length >> 1, inked.length - 1].map((at) => inked[at]!);
  const samples = sampled.map((index) => placeOf(text, index));
  const { size, y } = samples.toSorted((one, other) => one.size - other.size)[1]!;
  const near = links.filter(({ box }) => isBetween(y + size / 4, box[1]!, box[3]!));
  let [html, open] = ['', undefined as Link | undefined];
  for (const [index, character] of characters) {
    if (near.length > 0 && character > ' ') {
      api.FPDFText_GetLooseCharBox(text, index, out);
      const [left = 0, , right = 0] = floats(3);
      const link = near.find(({ box }) => isBetween((left + right) / 2, box[0]!, box[2]!));
      if (link !== open) html += `${open ? '</a>' : ''}${link ? `<a href="${link.href}">` : ''}`;
      if (link) link.hasText = true;
      open = link;
    }
    html +=
      character >= '0' && character <= '9'
        ? digitOf(character, placeOf(text, index), { size, y })
        : escapeHtml(character);
  }
  html = html.replace(/<\/(su[pb])><\1>/g, '');
  const isCode = sampled.every((index) =>
    FIXED_WIDTH_FONT.test(stringOf(api.FPDFText_GetFontInfo(text, index, out, OUT_BYTES, 0), 'utf8')),
  );
  // Ligatures, such as ﬁ, would hide their words from search.
  html = html.replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize('NFKC')).trimEnd() + (open ? '</a>' : '');
  return { html, length: characters.length, x: samples[0]!.x, y, size, isCode, isHyphenated };
}

const isBetween = (value: number, one: number, other: number): boolean => (value - one) * (value - other) <= 0;

/** An exponent or a note's mark must not join the number before it. */
function digitOf(digit: string, { size, y }: Place, line: Omit<Place, 'x'>): string {
  if (size > 0.9 * line.size || Math.abs(y - line.y) < 0.1 * line.size) return digit;
  return y > line.y ? `<sup>${digit}</sup>` : `<sub>${digit}</sub>`;
}

function placeOf(text: number, index: number): Place {
  api.FPDFText_GetCharOrigin(text, index, out, out + 8);
  const [x = 0, y = 0] = runtime.HEAPF64.subarray(out / 8, out / 8 + 2);
  // Many programs set a font of size 1, and scale it.
  const [, , skew = 0, scale = 1] = api.FPDFText_GetMatrix(text, index, out) ? floats(4) : [];
  const size = Math.round(Math.abs(api.FPDFText_GetFontSize(text, index)) * Math.hypot(skew, scale) * 2) / 2;
  return { x, y, size };
}
