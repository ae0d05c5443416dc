// A form's controls, and what each sends if nobody touches it (HTML 4.10.21.4).
import { isTag, type Element, type ParentNode } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { names } from '../tree/elements.ts';
import { CONTROLS, formsOpenAt } from '../tree/parse.ts';

const BUTTONS = names('submit image reset button');

export function typeOf({ name, attribs }: Element): string {
  const type = attribs.type?.toLowerCase();
  if (name === 'input') return type ?? 'text';
  if (name === 'button') return type === 'reset' || type === 'button' ? type : 'submit';
  return name;
}

export const isButton = (control: Element): boolean => BUTTONS.has(typeOf(control));
export const isSubmitButton = (control: Element): boolean => ['submit', 'image'].includes(typeOf(control));
export const isCheckable = (control: Element): boolean => ['checkbox', 'radio'].includes(typeOf(control));

function ancestorsOf(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let node = element.parent; node; node = node.parent) if (isTag(node)) ancestors.push(node);
  return ancestors;
}

/** The controls of each form, in the page's order. What a template holds is not in the page. */
export function controlsByForm(root: ParentNode): Map<Element, Element[]> {
  const forms = new Map<Element, Element[]>();
  const ids = new Map<string, Element>();
  const controls: Element[] = [];
  for (const element of findAll(() => true, root.children)) {
    const { id } = element.attribs;
    if (id && !ids.has(id)) ids.set(id, element);
    if (element.name === 'form') forms.set(element, []);
    else if (CONTROLS.has(element.name)) controls.push(element);
  }
  for (const control of controls) {
    const ancestors = ancestorsOf(control);
    if (ancestors.some(({ name }) => name === 'datalist' || name === 'template')) continue;
    const { form: id } = control.attribs;
    const form =
      id === undefined ? (formsOpenAt.get(control) ?? ancestors.find(({ name }) => name === 'form')) : ids.get(id);
    if (form) forms.get(form)?.push(control);
  }
  return forms;
}

/** A disabled fieldset spares what is in its first legend. */
export function isDisabled(control: Element): boolean {
  const path = [control, ...ancestorsOf(control)];
  const disables = ({ name, attribs, children }: Element, index: number): boolean =>
    name === 'fieldset' &&
    'disabled' in attribs &&
    path[index - 1] !== children.find((child) => isTag(child) && child.name === 'legend');
  return 'disabled' in control.attribs || path.some(disables);
}

export const labelOf = (element: Element): string =>
  textContent(element)
    .replace(/[\t\n\f\r ]+/g, ' ')
    .replace(/^ | $/g, '');

export const optionsOf = (select: Element): Element[] => findAll(({ name }) => name === 'option', select.children);

/** Of an option, a checkbox or a radio button. */
export const choiceOf = (element: Element): string =>
  element.attribs.value ?? (element.name === 'option' ? labelOf(element) : 'on');

function selectedIn(select: Element): Element[] {
  const options = optionsOf(select);
  const isEnabled = (option: Element): boolean =>
    !('disabled' in option.attribs) &&
    !ancestorsOf(option).some(({ name, attribs }) => name === 'optgroup' && 'disabled' in attribs);
  const marked = options.filter(({ attribs }) => 'selected' in attribs);
  if ('multiple' in select.attribs) return marked.filter(isEnabled);
  if (marked.length > 0) return marked.slice(-1).filter(isEnabled);
  return Number.parseInt(select.attribs.size ?? '') > 1 ? [] : options.filter(isEnabled).slice(0, 1);
}

/** For any control but a button. `namesakes` are those of its form that have its name. */
export function defaultValuesOf(control: Element, namesakes: Element[]): string[] {
  const { value = '', checked } = control.attribs;
  const isCheckedRadio = (other: Element): boolean => typeOf(other) === 'radio' && 'checked' in other.attribs;
  switch (typeOf(control)) {
    case 'select':
      return selectedIn(control).map(choiceOf);
    case 'textarea':
      return [textContent(control)];
    case 'checkbox':
      return checked === undefined ? [] : [choiceOf(control)];
    case 'radio':
      return checked !== undefined && namesakes.findLast(isCheckedRadio) === control ? [choiceOf(control)] : [];
    case 'hidden':
      return [value];
    case 'file':
      return [''];
    case 'email':
    case 'url':
      return [value.replace(/[\r\n]/g, '').trim()];
    default:
      return [value.replace(/[\r\n]/g, '')];
  }
}
