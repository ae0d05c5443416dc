import { loadDocuments, type ContentForm, type ContentSettings, type PageContent } from '@crawlfleet/content';
import { messageOf, type Capture } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import type { Enter } from '../limits.ts';

/** The main content of responses. A page whose content cannot be found within the limits is given as plain text. */
export async function* readContents(
  captures: Capture[],
  { forms, settings }: { forms: ContentForm[]; settings: ContentSettings },
  enter: Enter,
): AsyncIterable<PageContent> {
  const { PageDocument } = await loadDocuments();
  for (const capture of captures) {
    const document = new PageDocument(new Body(capture, settings));
    await document.convert(() => enter('document'));
    try {
      enter('content');
      yield document.mainContent(forms, settings);
    } catch (error) {
      enter('page');
      yield document.plainContent(forms, `Its content could not be read (${messageOf(error)})`);
    }
  }
}
