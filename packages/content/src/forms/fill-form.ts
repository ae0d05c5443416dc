// Submits a form as a browser that runs no script would (HTML 4.10.21.3).
import { CrawlfleetError } from '@crawlfleet/model';
import { baseUrl } from '@crawlfleet/reader';
import type { Element } from 'domhandler';
import type { PageDocument } from '../document.ts';
import { controlsByForm, isDisabled, isSubmitButton } from './controls.ts';
import { encodeBody, formCharset, urlEncoded } from './encode.ts';
import { entriesOf, quotedList } from './entries.ts';
import type { FormOptions, FormRequest, FormValues } from './types.ts';

export interface Form {
  element: Element;
  controls: Element[];
}

export function formsOf(document: PageDocument): Form[] {
  return [...controlsByForm(document.$.root()[0]!)].map(([element, controls]) => ({ element, controls }));
}

/** Fills the first form that `selector` matches, or whose control it matches. */
export function fillForm(
  document: PageDocument,
  selector: string,
  values: FormValues = {},
  options: FormOptions = {},
): FormRequest {
  const matches = new Set<unknown>(document.$.root().find(selector));
  const forms = formsOf(document);
  const form =
    forms.find(({ element }) => matches.has(element)) ??
    forms.find(({ controls }) => controls.some((control) => matches.has(control)));
  if (form) return submitForm(document, form, values, options);
  throw new CrawlfleetError('no_form', `No form matches "${selector}"; the page has ${forms.length}.`);
}

export function submitForm(
  document: PageDocument,
  { element, controls }: Form,
  values: FormValues,
  { submit }: FormOptions = {},
): FormRequest {
  const submitter = submit === false ? undefined : submitterOf(document, controls, values, submit);
  const attribute = (name: string): string => submitter?.attribs[`form${name}`] ?? element.attribs[name] ?? '';
  const page = new URL(document.body.capture.url);
  const url = actionOf(document, attribute('action').trim());
  const charset = formCharset(element.attribs['accept-charset'], document.body.encoding.charset);
  const entries = entriesOf(controls, values, submitter, charset);
  const method = attribute('method').toLowerCase();
  if (method === 'dialog') throw new CrawlfleetError('bad_form', 'The form only closes a dialog, and sends nothing.');
  if (method !== 'post') {
    url.search = `?${urlEncoded(entries, charset)}`;
    return { url: url.href, method: 'GET', headers: {} };
  }
  const { type, body } = encodeBody(entries, attribute('enctype').toLowerCase(), charset);
  // Checks against forged requests want these. Another origin is told only this one's name, as by a browser.
  const referer = page.origin + (url.origin === page.origin ? page.pathname + page.search : '/');
  const headers = { 'Content-Type': type, Origin: page.origin, Referer: referer };
  return { url: url.href, method: 'POST', headers, body };
}

function submitterOf(
  { $ }: PageDocument,
  controls: Element[],
  values: FormValues,
  selector: string | undefined,
): Element | undefined {
  const buttons = controls.filter((control) => isSubmitButton(control) && !isDisabled(control));
  if (selector !== undefined) {
    const button = buttons.find((each) => $(each).is(selector));
    if (button) return button;
    throw new CrawlfleetError('no_form_field', `No enabled submit button of the form matches "${selector}".`);
  }
  const fieldNames = new Set(controls.filter((each) => !isSubmitButton(each)).map(({ attribs }) => attribs.name));
  const named = buttons.filter(
    ({ attribs: { name = '' } }) => Object.hasOwn(values, name) && values[name] !== undefined && !fieldNames.has(name),
  );
  if (named.length === 0) return buttons[0];
  const button = named.find(({ attribs: { name = '', value = '' } }) => [true, value].includes(textOf(values[name])));
  if (button) return button;
  const known = quotedList(named.map(({ attribs }) => attribs.value ?? ''));
  throw new CrawlfleetError(
    'bad_form_value',
    `The form's button "${named[0]?.attribs.name}" has no such value; it has ${known}.`,
  );
}

const textOf = (value: FormValues[string]): string | boolean => (typeof value === 'boolean' ? value : String(value));

/** An empty action is the page's own URL, whatever its `<base>`. */
function actionOf({ $, body }: PageDocument, action: string): URL {
  const page = body.capture.url;
  const base = baseUrl(new URL(page), $('base[href]').attr('href') ?? null).href;
  const url = URL.parse(action || page, base);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new CrawlfleetError('bad_form', `The form's action is not an http or https URL: ${action.slice(0, 100)}`);
  url.hash = '';
  return url;
}
