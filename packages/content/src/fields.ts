// --extract NAME=SELECTOR[@ATTRIBUTE]. cheerio is loaded only when there is one.
import { UsageError, type Capture, type Settings } from '@crawlfleet/model';
import { decodePage } from '@crawlfleet/reader';
import { checkSelector } from './check-selectors.ts';
import type { FieldSpec } from './fields/select.ts';

const NAME = /^\s*([^=\s[\]]+)\s*=/;
const ATTRIBUTE = /(?<!\\)@([^\s@'"[\]()]*)$/;

export async function checkExtract(specs: string[]): Promise<void> {
  if (specs.length === 0) return;
  const fields = specs.map(parseSpec);
  const names = new Set<string>();
  for (const { name, selector } of fields) {
    if (names.has(name)) {
      throw new UsageError(
        'bad_extract',
        `The field "${name}" is named twice; join its selectors with a comma.`,
        'extract',
      );
    }
    names.add(name);
    await checkSelector(selector, 'extract');
  }
}

/** Null when there are no fields, or the page is not HTML, or it takes too long. */
export async function extractFields(
  capture: Capture,
  settings: Pick<Settings, 'encoding' | 'extract' | 'maxSize'>,
): Promise<Record<string, string[]> | null> {
  const page = settings.extract.length > 0 ? decodePage(capture, settings) : null;
  if (page === null) return null;
  const { selectFields } = await import('./fields/select.ts');
  return selectFields(page.html, settings.extract.map(parseSpec), page.isXhtml);
}

function parseSpec(spec: string): FieldSpec {
  const name = NAME.exec(spec)?.[1];
  const rest = spec.replace(NAME, '').trim();
  const attribute = ATTRIBUTE.exec(rest)?.[1];
  const selector = rest.replace(ATTRIBUTE, '').trim();
  if (name === undefined || selector === '' || attribute === '') {
    throw new UsageError('bad_extract', `"${spec}" is not NAME=SELECTOR or NAME=SELECTOR@ATTRIBUTE.`, 'extract');
  }
  return { name, selector, attribute };
}
