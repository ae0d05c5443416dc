import {
  loadDocuments,
  type ContentForm,
  type ContentSettings,
  type ExportedContent,
  type PageContent,
  type WantedContent,
} from '@crawlfleet/content';
import { messageOf, type Capture } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import type { Enter } from '../limits.ts';

/** The main content and metadata of responses. A page whose content cannot be found within the limits is given as plain text. */
export async function* readContents(
  captures: Capture[],
  { settings, ...wanted }: WantedContent & { settings: ContentSettings },
  enter: Enter,
): AsyncIterable<ExportedContent> {
  const { PageDocument, exportedContent, fingerprintOf, withMetadata } = await loadDocuments();
  for (const capture of captures) {
    const document = await PageDocument.open(new Body(capture, settings), () => enter('document'));
    try {
      enter('content');
      // An export that compares pages wants Markdown or nothing, so one reading serves both.
      let main: PageContent | undefined;
      const read = (forms: ContentForm[]): PageContent => (main = document.mainContent(forms, settings));
      const content = await exportedContent(read, capture.url, wanted);
      if (wanted.hasFingerprint)
        content.fingerprint = fingerprintOf(document, (main ?? read(['markdown'])).markdown ?? '');
      yield wanted.hasMetadata ? withMetadata(content, document) : content;
    } catch (error) {
      enter('page');
      const cause = `Its content${wanted.hasMetadata ? ' and metadata' : ''} could not be read (${messageOf(error)})`;
      const plain = await exportedContent((forms) => document.plainContent(forms, cause), capture.url, wanted);
      yield {
        note: { code: 'bad_metadata', message: `Its metadata could not be read (${messageOf(error)}).` },
        ...plain,
      };
    }
  }
}
