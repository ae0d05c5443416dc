// --extract NAME=SELECTOR[@ATTRIBUTE].
import { messageOf, UsageError } from '@crawlfleet/core/errors';
import { collapseSpaces, cutText } from './text.ts';

export const MAX_FIELD_MATCHES = 1000;
export const MAX_FIELD_LENGTH = 100_000;

interface FieldSpec {
  name: string;
  selector: string;
  attribute: string | undefined;
}

const SPEC = /^\s*([^=\s]+)\s*=(.+?)(?:(?<!\\)@([^\s@'"[\]()]+)\s*)?$/s;

function parseSpec(spec: string): FieldSpec {
  const [, name, selector, attribute] = SPEC.exec(spec) ?? [];
  if (!name || !selector?.trim()) {
    throw new UsageError('bad_extract', `"${spec}" is not NAME=SELECTOR or NAME=SELECTOR@ATTRIBUTE.`, 'extract');
  }
  return { name, selector: selector.trim(), attribute };
}

export async function checkExtract(specs: string[]): Promise<void> {
  if (specs.length === 0) return;
  const { load } = await import('cheerio');
  const $ = load('<p>');
  for (const { selector } of specs.map(parseSpec)) {
    try {
      $.root().find(selector);
    } catch (error) {
      throw new UsageError('bad_selector', `"${selector}" is not a CSS selector: ${messageOf(error)}`, 'extract');
    }
  }
}

export async function extractFields(
  html: string,
  specs: string[],
  isXhtml: boolean,
): Promise<Record<string, string[]>> {
  const { load } = await import('cheerio');
  const $ = load(html, { xml: isXhtml, scriptingEnabled: false });
  return Object.fromEntries(
    specs.map(parseSpec).map(({ name, selector, attribute }) => {
      const matches = $.root().find(selector).toArray().slice(0, MAX_FIELD_MATCHES);
      const values = matches.flatMap((match) =>
        attribute ? (match.attribs[attribute] ?? []) : collapseSpaces($(match).text()),
      );
      return [name, values.map((value) => cutText(value, MAX_FIELD_LENGTH))];
    }),
  );
}
