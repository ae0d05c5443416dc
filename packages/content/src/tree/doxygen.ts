// Doxygen builds code, signatures and lists from `div` and `table`, and leaves the rest to its style sheet.
import { Element, isTag, isText, Text, type ChildNode } from 'domhandler';
import { textContent } from 'domutils';
import type { Edits } from './edits.ts';

const classOf = (node: ChildNode): string => (isTag(node) ? (node.attribs['class'] ?? '') : '');
const elementsIn = ({ children }: Element): Element[] => children.filter(isTag);
const rowsOf = (table: Element): Element[] => elementsIn(table).flatMap(elementsIn);

function linesOf(element: Element): Element[] {
  return elementsIn(element).flatMap((child) => {
    if (classOf(child) === 'foldopen') return linesOf(child);
    return classOf(child) === 'line' ? child : [];
  });
}

/** Its lines become a `pre`. The tooltips that follow them go, and so does the space after a line number. */
function fragment(element: Element, edits: Edits): void {
  const lines = linesOf(element);
  if (lines.length === 0) return;
  for (const line of lines) {
    const isPadding = (node: ChildNode): boolean => node.prev !== null && classOf(node.prev) === 'lineno';
    if (!line.children.some(isPadding)) continue;
    const trim = (node: ChildNode): ChildNode =>
      isText(node) && isPadding(node) ? new Text(node.data.replace(/^\u00a0/, '')) : node;
    edits.setChildren(line, line.children.map(trim));
  }
  for (const fold of new Set(lines.map((line) => line.parent))) if (fold) edits.takeChildren(fold);
  const code = lines.flatMap((line) => (textContent(line).trim() === '' ? [new Text('\n')] : [line, new Text('\n')]));
  edits.setChildren(element, [edits.setChildren(new Element('pre', {}), code)]);
}

/** A function's signature has a row for each parameter. */
function signature(table: Element, edits: Edits): void {
  const code = rowsOf(table)
    .flatMap(elementsIn)
    .map((cell) => textContent(cell))
    .join(' ')
    .replace(/\s+/g, ' ')
    .replace(/ (?=[(),])|(?<=\() /g, '');
  edits.setChildren(table, [new Element('pre', {}, [new Text(code.trim())])]);
}

/** A heading, and then rows for each member: its template, its declaration and its description. */
function members(table: Element, edits: Edits): void {
  const blocks: ChildNode[] = [];
  let items: ChildNode[][] = [];
  const endList = (): void => {
    const elements = items.map((nodes) => edits.setChildren(new Element('li', {}), nodes));
    if (items.length > 0) blocks.push(edits.setChildren(new Element('ul', {}), elements));
    items = [];
  };
  let continuesItem = false;
  for (const row of rowsOf(table)) {
    const cells = elementsIn(row);
    for (const cell of cells) dropOrnaments(cell, edits);
    const nodes = cells.flatMap((cell) => [...edits.takeChildren(cell), new Text(' ')]);
    const line = edits.setChildren(new Element('span', {}), nodes);
    const kind = /^(?:memitem|memdesc|separator)/.exec(classOf(row))?.[0];
    if (kind === undefined) {
      endList();
      blocks.push(edits.setChildren(new Element('div', {}), [line]));
    } else if (kind !== 'separator') {
      if (items.length > 0 && (continuesItem || kind === 'memdesc')) items.at(-1)?.push(new Element('br', {}), line);
      else items.push([line]);
    }
    continuesItem = cells.some((cell) => classOf(cell) === 'memTemplParams');
  }
  endList();
  edits.setChildren(table, blocks);
}

/** A member's heading begins with a ◆ that links to it, and other lines with a letter or an arrow in a box. */
function dropOrnaments(element: Element, edits: Edits): void {
  const isOrnament = (node: ChildNode): boolean =>
    /^(?:permalink|icona|arrow)$/.test(classOf(node)) || (isTag(node) && /^[-+]$/.test(node.attribs['alt'] ?? ''));
  if (element.children.some(isOrnament))
    edits.setChildren(
      element,
      element.children.filter((node) => !isOrnament(node)),
    );
}

/** A table of two cells puts labels, such as `inline`, beside a signature. */
function labelled(table: Element, edits: Edits): void {
  const [declaration, labels] = rowsOf(table).flatMap(elementsIn);
  if (!declaration || !labels) return;
  const words = elementsIn(labels)
    .flatMap(elementsIn)
    .map((label) => textContent(label));
  edits.setChildren(table, [...edits.takeChildren(declaration), new Element('p', {}, [new Text(words.join(', '))])]);
}

function empty(element: Element, edits: Edits): void {
  edits.takeChildren(element);
}

/** By tag and class. */
const PARTS = new Map([
  ['div.fragment', fragment],
  ['table.memname', signature],
  ['table.memberdecls', members],
  ['table.mlabels', labelled],
  ['h2.memtitle', dropOrnaments],
  ['td.entry', dropOrnaments],
  ['div.dynheader closed', dropOrnaments],
  ['div.navpath', empty],
  ['div.ttc', empty],
]);
const CLASSES = new Set([...PARTS.keys()].map((key) => key.split('.')[1]));

export const isDoxygenPart = (element: Element): boolean => CLASSES.has(classOf(element));

export function mendDoxygenPart(element: Element, edits: Edits): void {
  PARTS.get(`${element.name}.${classOf(element)}`)?.(element, edits);
}
