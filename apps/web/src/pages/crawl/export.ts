import type { CrawlReport } from '@crawlfleet/client';
import {
  CHUNK_SIZE,
  EXPORT_FORMAT_NAMES,
  EXPORT_FORMATS,
  EXTRAS,
  type ExportFormat,
  type Extra,
} from '@crawlfleet/model';
import { html, type Content, type Html } from '../html.ts';
import { card, crawlPath, options } from '../parts.ts';

const EXTRA_LABELS: Record<Extra, string> = {
  links: 'With links',
  text: 'With text',
  markdown: 'With Markdown',
  metadata: 'With metadata',
};

const MARKDOWN_FORMATS: ExportFormat[] = ['markdown', 'chunks'];

const isTable = (format: ExportFormat): boolean => EXPORT_FORMATS[format].shape === 'table';

function exportForm(name: string, label: string, formats: ExportFormat[], more?: Content): Html {
  const choices = formats.map((format): [string, string] => [format, EXPORT_FORMATS[format].label]);
  return html`<form class="stack" action="/api${crawlPath(name, '/export')}">
    <div class="row">
      <label class="grows"
        >${label}
        <select name="format">
          ${options(choices)}
        </select></label
      >
      <button aria-label="Download ${label.toLowerCase()}">Download</button>
    </div>
    ${more}
  </form>`;
}

/** Formats that take the same options share a form. */
export function exportCard({ name }: CrawlReport): Html {
  const extras = EXTRAS.map(
    (extra) => html`<label><input type="checkbox" name="with" value="${extra}" />${EXTRA_LABELS[extra]}</label>`,
  );
  const items = html`<label><input type="checkbox" name="items" value="true" />A line for each record</label>`;
  const noUrls = html`<label
    ><input type="checkbox" name="linkUrls" value="false" />Markdown without link addresses</label
  >`;
  const unique = html`<label><input type="checkbox" name="unique" value="true" />Without duplicates</label>`;
  const notUnique = html`<label><input type="checkbox" name="unique" value="false" />With duplicates</label>`;
  const { least, usual, most } = CHUNK_SIZE;
  const size = html`<label
    >Most characters in a chunk
    <input type="number" name="chunkSize" min="${least}" max="${most}" placeholder="${usual}"
  /></label>`;
  return card(
    'Export',
    exportForm(
      name,
      'Rows',
      EXPORT_FORMAT_NAMES.filter(isTable),
      html`<div class="row extras">${extras}${noUrls}${items}${unique}</div>`,
    ),
    exportForm(
      name,
      'Stored pages',
      EXPORT_FORMAT_NAMES.filter((format) => !isTable(format) && !MARKDOWN_FORMATS.includes(format)),
      html`<div class="row extras">${unique}</div>`,
    ),
    exportForm(
      name,
      'Main content',
      MARKDOWN_FORMATS,
      html`${size}
        <div class="row extras">${noUrls}${notUnique}</div>`,
    ),
  );
}
