// --extract NAME=SELECTOR[@ATTRIBUTE].
import { UsageError } from '@crawlfleet/model';

const NAME = /^\s*([^=\s[\]]+)\s*=/;
const ATTRIBUTE = /(?<!\\)@([^\s@'"[\]()]*)$/;

export function parseSpec(spec: string): { name: string; selector: string; attribute: string | undefined } {
  const name = NAME.exec(spec)?.[1];
  const rest = spec.replace(NAME, '').trim();
  const attribute = ATTRIBUTE.exec(rest)?.[1];
  const selector = rest.replace(ATTRIBUTE, '').trim();
  if (name === undefined || selector === '' || attribute === '') {
    throw new UsageError('bad_extract', `"${spec}" is not NAME=SELECTOR or NAME=SELECTOR@ATTRIBUTE.`, 'extract');
  }
  return { name, selector, attribute };
}
