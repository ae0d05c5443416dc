// What an export takes from a page: its main content, with the Markdown as it was asked for, and its metadata.
import type { Metadata } from '@crawlfleet/model';
import type { PageContent, PageDocument } from './document.ts';
import type { Fingerprint } from './fingerprint.ts';
import type { ContentForm } from './main-content.ts';
import { readMetadata } from './metadata/metadata.ts';
import { chunksOf, type Chunk } from './sections/chunks.ts';
import { withoutUrls } from './sections/links.ts';
import { printMarkdown } from './write/markdown.ts';

export interface WantedContent {
  forms: ContentForm[];
  /** False leaves the addresses of links and images out of the Markdown. */
  linkUrls?: boolean;
  /** Gives the Markdown as chunks of at most so many characters. */
  chunkSize?: number;
  hasMetadata?: boolean;
  hasFingerprint?: boolean;
}

export interface ExportedContent extends Pick<PageContent, 'text' | 'markdown' | 'html' | 'note'> {
  chunks?: Chunk[];
  metadata?: Metadata;
  fingerprint?: Fingerprint;
}

export async function exportedContent(
  read: (forms: ContentForm[]) => PageContent | Promise<PageContent>,
  url: string,
  { forms, linkUrls = true, chunkSize }: WantedContent,
): Promise<ExportedContent> {
  if (forms.length === 0) return {};
  if (linkUrls && chunkSize === undefined) return read(forms);
  const { outline, markdown, ...content } = await read([...forms, 'outline']);
  if (!markdown) return { ...content, markdown };
  const given = outline?.blocks ?? (await import('./sections/read-markdown.ts')).readMarkdown(markdown, url);
  const blocks = linkUrls ? given : withoutUrls(given);
  if (chunkSize !== undefined) return { ...content, chunks: chunksOf(blocks, chunkSize, outline?.anchors) };
  const printed = printMarkdown(blocks);
  // A file that has no link stays as it was written.
  return { ...content, markdown: !outline && printed === printMarkdown(given) ? markdown : printed };
}

const NO_METADATA = {
  code: 'no_metadata',
  message: 'Metadata is read only from HTML, and from documents with --documents.',
};

export function withMetadata(content: ExportedContent, document: PageDocument): ExportedContent {
  if (!document.body.isPage && !document.converted) return { ...content, note: content.note ?? NO_METADATA };
  const { metadata, faults } = readMetadata(document.tree, document.body.capture.url);
  if (faults.length === 0) return { ...content, metadata };
  const message = [content.note?.message ?? [], faults].flat().join(' ');
  return { ...content, metadata, note: { code: content.note?.code ?? 'bad_metadata', message } };
}
