// Pictures that stand for a word: the ticks and crosses of a table or a list, and the name of a drawing.
import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { names } from '../tree/elements.ts';
import { firstNodes, walk } from './walk.ts';

const TICK = /(?:^|[^a-z])(?:check|checkmark|tick|yes)(?![a-z])/;
const CROSS =
  /(?:^|[^a-z])(?:cross|xmark|x-mark|times|close|(?<=(?:icon|bi|lucide|feather|octicon|ti|ph)-)x)(?![a-z])|(?:^|[\s#]|icon-)no(?:$|[\s.])/;
const ANSWER =
  /^(?:[✓✔✅☑✗✘✕✖❌×]\ufe0f?|yes|no|true|false|tick|cross|check(?: ?mark)?|(?:not |un)?(?:included|available|supported))$/i;
/** A file must be named for nothing else, or `new-york-times.jpg` would be a cross. */
const ICON_FILE = /^(?:check|checkmark|tick|yes|cross|xmark|no)$/;
const FILE_DETAILS = /icon|green|red|gr[ae]y|small|circle|[^a-z]/g;
const ICONS = names('em i img span svg use');
/** An icon comes early, and has few parts. */
const MAX_NODES = 24;

/** What a screen reader would say. */
function nameOf({ name, attribs, children }: Element): string {
  const title = name === 'svg' ? children.find((child) => isTag(child) && child.name === 'title') : undefined;
  return (attribs['aria-label'] || attribs['alt'] || (title && textContent(title)) || attribs['title'] || '').trim();
}

/** By its class, or by the name of its symbol or file. */
function signOf({ attribs }: Element): string {
  const { class: classes = '', 'data-icon': icon = '', 'data-testid': id = '', src = '' } = attribs;
  const symbol = (attribs['href'] ?? attribs['xlink:href'] ?? '').split('#')[1] ?? '';
  const file = /\/?([\w-]+)\.\w+(?:\?[^/]*)?$/.exec(src.slice(-80))?.[1]?.toLowerCase().replace(FILE_DETAILS, '') ?? '';
  const words = `${classes} ${icon} ${id} ${symbol} ${ICON_FILE.test(file) ? file : ''}`
    .replace(/(?<=[a-z])(?=[A-Z])/g, '-')
    .toLowerCase();
  return CROSS.test(words) ? '✗' : TICK.test(words) ? '✓' : '';
}

const isWords = (node: AnyNode): boolean =>
  isText(node) &&
  /[^\s\p{Co}]/u.test(node.data) &&
  !(node.parent && isTag(node.parent) && /^(?:title|desc|style)$/.test(node.parent.name));

export interface Icon {
  /** The element that it is written in place of. */
  element: Element;
  text: string;
  /** Whether it only says yes or no, so that its picture adds nothing. */
  isAnswer: boolean;
}

/** The icon that a cell or an item begins with. Before words, only a tick or a cross counts. */
export function iconIn(holder: Element): Icon | undefined {
  const [first] = holder.children;
  if (first && isWords(first)) return undefined;
  const nodes = firstNodes(holder.children, MAX_NODES);
  const words = nodes.find(isWords);
  if (words && isText(words) && ANSWER.test(words.data.trim())) return undefined;
  const isBareCell = !words && holder.name !== 'li';
  // What is written in place of an element must not hide words or an image in it.
  const isLeaf = ({ name, children }: Element): boolean => {
    const inner = name === 'svg' ? [] : firstNodes(children, MAX_NODES);
    return inner.length < MAX_NODES && !inner.some((node) => isWords(node) || (isTag(node) && node.name === 'img'));
  };
  const parts = nodes
    .slice(0, words && nodes.indexOf(words))
    .filter(isTag)
    .filter((part) => (isBareCell || ICONS.has(part.name)) && isLeaf(part));
  if (isBareCell && isLeaf(holder)) parts.push(holder);
  const iconOf = (part: Element, text: string): Icon => ({
    element: part.name === 'use' && part.parent && isTag(part.parent) ? part.parent : part,
    text,
    isAnswer: ANSWER.test(text) || signOf(part) !== '',
  });
  const named = parts.filter((part) => part.name !== 'a' && (isBareCell ? nameOf(part) : ANSWER.test(nameOf(part))))[0];
  if (named) return iconOf(named, nameOf(named));
  const box = parts.find(({ name, attribs }) => name === 'input' && attribs['type'] === 'checkbox');
  if (box) return iconOf(box, 'checked' in box.attribs ? '[x]' : '[ ]');
  const signed = parts.find((part) => part.name !== 'a' && !nameOf(part) && signOf(part));
  return signed && iconOf(signed, signOf(signed));
}

/** The labels of a diagram mean nothing out of their places, so it gives its name. One label alone is lettering. */
export function textOfDrawing(svg: Element): string {
  const labels: Element[] = [];
  walk(svg.children, {
    text() {},
    enter(element) {
      if (element.name !== 'text' && element.name !== 'foreignObject') return undefined;
      labels.push(element);
      return 'skip';
    },
  });
  return labels.length > 1 ? nameOf(svg) : textContent(labels);
}
