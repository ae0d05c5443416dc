// What a page shows of signing in and out.
import { CrawlfleetError } from '@crawlfleet/model';
import { isSignOutLabel, isSignOutUrl } from '@crawlfleet/url';
import type { Element } from 'domhandler';
import type { PageDocument } from '../document.ts';
import { isDisabled, labelOf, typeOf } from './controls.ts';
import { formsOf, submitForm, type Form } from './fill-form.ts';
import type { FormRequest } from './types.ts';

const passwordsOf = ({ controls }: Form): Element[] =>
  controls.filter((control) => typeOf(control) === 'password' && !isDisabled(control));

const countOf = ({ controls }: Form, names: string[]): number =>
  names.filter((name) => controls.some(({ attribs }) => attribs.name === name)).length;

/** A form that registers a user, or changes a password, asks for it more than once. */
export function hasLoginForm(document: PageDocument, names: string[]): boolean {
  return formsOf(document).some((form) => passwordsOf(form).length === 1 && countOf(form, names) === names.length);
}

export function offersSignOut({ $, body }: PageDocument): boolean {
  return $('a[href], form[action], button, input[type=submit]')
    .toArray()
    .some((element) => {
      const { href, action, value } = element.attribs;
      const url = URL.parse(href ?? action ?? '', body.capture.url);
      return (url !== null && isSignOutUrl(url.href)) || isSignOutLabel(labelOf(element) || (value ?? ''));
    });
}

/** Fills the form with a password field that fits the values best. Null if the page has none. */
export function fillLoginForm(
  document: PageDocument,
  values: Record<string, string>,
): (FormRequest & { password: string }) | null {
  const names = Object.keys(values);
  const [form] = formsOf(document)
    .filter((each) => passwordsOf(each).length > 0)
    .sort((a, b) => countOf(b, names) - countOf(a, names) || passwordsOf(a).length - passwordsOf(b).length);
  if (!form) return null;
  const request = submitForm(document, form, values);
  // An attempt that is bound to fail could still count towards locking the account.
  const password = passwordsOf(form).find(({ attribs }) => names.includes(attribs.name ?? ''));
  if (!password) throw notGiven(passwordsOf(form)[0]!);
  const user = form.controls.find((each) => ['text', 'email'].includes(typeOf(each)) && !isDisabled(each));
  if (names.length === 1 && user?.attribs.name && !user.attribs.value) throw notGiven(user);
  return { ...request, password: values[password.attribs.name!]! };
}

function notGiven({ attribs: { name } }: Element): CrawlfleetError {
  const message = name
    ? `No value was given for the form's field "${name}".`
    : 'The password field has no name, so only a script can send it.';
  return new CrawlfleetError('no_form_field', message);
}
