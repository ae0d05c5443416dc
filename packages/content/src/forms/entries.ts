// What a form sends once the given values are typed, chosen and ticked.
import { CrawlfleetError } from '@crawlfleet/model';
import { labelToName } from '@exodus/bytes/encoding.js';
import type { Element } from 'domhandler';
import {
  choiceOf,
  defaultValuesOf,
  isButton,
  isCheckable,
  isDisabled,
  labelOf,
  optionsOf,
  typeOf,
} from './controls.ts';
import type { Entry } from './encode.ts';
import type { FormValue, FormValues } from './types.ts';

const MAX_LISTED = 20;

export function quotedList(texts: string[]): string {
  const all = [...new Set(texts)].map((text) => JSON.stringify(text));
  return all.slice(0, MAX_LISTED).join(', ') + (all.length > MAX_LISTED ? ' and more' : '') || 'none';
}

/** No message quotes a given value, which may be a password. */
const badValue = (name: string, fault: string): CrawlfleetError =>
  new CrawlfleetError('bad_form_value', `The form's field "${name}" ${fault}.`);

/** Hands the values of one name to its controls. */
function assign(name: string, controls: Element[], given: FormValue): Map<Element, string[]> {
  const assigned = new Map(controls.map((control): [Element, string[]] => [control, []]));
  const boxes = controls.filter(isCheckable);
  // Frameworks put a hidden field of the same name before a checkbox, to be sent whether or not that is ticked.
  const isShown = (control: Element): boolean => typeOf(control) !== 'hidden';
  if (given !== null && boxes.length > 0)
    for (const control of controls) if (!isShown(control)) assigned.set(control, defaultValuesOf(control, controls));
  if (typeof given === 'boolean' && boxes.length > 0) {
    if (given && boxes.length > 1) throw badValue(name, `needs one of the values ${quotedList(boxes.map(choiceOf))}`);
    return given ? assigned.set(boxes[0]!, [choiceOf(boxes[0]!)]) : assigned;
  }
  const takers = boxes.length > 0 ? controls.filter(isShown) : controls;
  const open = new Set(takers);
  const choicesOf = (control: Element): Element[] => (control.name === 'select' ? optionsOf(control) : [control]);
  const isFree = (control: Element): boolean => control.name !== 'select' && !isCheckable(control);
  for (const item of given === null ? [] : [given].flat()) {
    if (!['string', 'number', 'boolean'].includes(typeof item)) throw badValue(name, 'takes text, a number or a list');
    const text = String(item);
    const valueFor = (control: Element): string | undefined => {
      if (isFree(control)) return text;
      const choices = choicesOf(control);
      const choice =
        choices.find((each) => choiceOf(each) === text) ??
        choices.find((each) => each.name === 'option' && labelOf(each) === text);
      return choice && choiceOf(choice);
    };
    const control = [...open].find((each) => valueFor(each) !== undefined);
    if (!control) {
      if (takers.some((each) => valueFor(each) !== undefined))
        throw badValue(name, 'was given more values than it takes');
      const choices = takers.flatMap(choicesOf);
      throw badValue(name, `has no such choice; it has ${quotedList(choices.map(choiceOf))}`);
    }
    if (typeOf(control) === 'file') throw badValue(name, 'takes a file, which cannot be sent');
    assigned.get(control)?.push(valueFor(control)!);
    if (typeOf(control) === 'radio') boxes.forEach((box) => typeOf(box) === 'radio' && open.delete(box));
    else if (control.name !== 'select' || !('multiple' in control.attribs)) open.delete(control);
  }
  return assigned;
}

function entriesOfButton(button: Element): Entry[] {
  const { name, value } = button.attribs;
  if (typeOf(button) === 'image')
    return ['x', 'y'].map((axis) => ({ name: name ? `${name}.${axis}` : axis, value: '0' }));
  return name ? [{ name, value: value ?? (button.name === 'input' ? 'Submit' : '') }] : [];
}

export function entriesOf(
  controls: Element[],
  values: FormValues,
  submitter: Element | undefined,
  charset: string,
): Entry[] {
  const fields = new Map<string, Element[]>();
  for (const control of controls) {
    const { name } = control.attribs;
    if (!name || isButton(control) || isDisabled(control)) continue;
    if (!fields.get(name)?.push(control)) fields.set(name, [control]);
  }
  const sent = new Map<Element, string[]>();
  for (const [name, namesakes] of fields) {
    const given = Object.hasOwn(values, name) ? values[name] : undefined;
    if (given !== undefined) assign(name, namesakes, given).forEach((texts, control) => sent.set(control, texts));
    else if (name.toLowerCase() === '_charset_' && typeOf(namesakes[0]!) === 'hidden')
      sent.set(namesakes[0]!, [labelToName(charset) ?? charset]);
    else for (const control of namesakes) sent.set(control, defaultValuesOf(control, namesakes));
  }
  for (const name of Object.keys(values)) {
    if (fields.has(name) || name === submitter?.attribs.name || values[name] === undefined) continue;
    const message = controls.some((control) => control.attribs.name === name && isDisabled(control))
      ? `The form's field "${name}" is disabled.`
      : `The form has no field "${name}"; it has ${quotedList([...fields.keys()])}.`;
    throw new CrawlfleetError('no_form_field', message);
  }
  return controls.flatMap((control) => {
    if (control === submitter) return entriesOfButton(control);
    const [{ name = '' }, isFile] = [control.attribs, typeOf(control) === 'file'];
    return (sent.get(control) ?? []).map((value) => ({ name, value, isFile }));
  });
}
