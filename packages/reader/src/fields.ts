// --extract NAME=SELECTOR[@ATTRIBUTE]. cheerio is loaded only when there is one.
import { UsageError } from '@crawlfleet/model';
import type { FieldSpec } from './fields/select.ts';

const NAME = /^\s*([^=\s[\]]+)\s*=/;
const ATTRIBUTE = /(?<!\\)@([^\s@'"[\]()]*)$/;

export async function checkExtract(specs: string[]): Promise<void> {
  if (specs.length === 0) return;
  const fields = specs.map(parseSpec);
  const { selectorFault } = await import('./fields/select.ts');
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
    const fault = selectorFault(selector);
    if (fault !== null)
      throw new UsageError('bad_selector', `"${selector}" is not a CSS selector: ${fault}.`, 'extract');
  }
}

/** Null when the page takes too long. */
export async function extractFields(
  html: string,
  specs: string[],
  isXhtml: boolean,
): Promise<Record<string, string[]> | null> {
  const { selectFields } = await import('./fields/select.ts');
  return selectFields(html, specs.map(parseSpec), isXhtml);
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
