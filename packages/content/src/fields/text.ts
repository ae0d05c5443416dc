// An element's text as a reader sees it, by the default styles of HTML 15.3. No style sheet is applied.
import { isTag, type Element, type ParentNode } from 'domhandler';
import { isMarkedHidden, names } from '../tree/elements.ts';
import { walk } from '../write/walk.ts';

const SOURCE_CODE = names('script style');
const PREFORMATTED = names('listing plaintext pre textarea xmp');
/** Not shown, or shown only by a browser that lacks a feature. `desc` and `metadata` are SVG's. */
const NOT_SHOWN = names(`annotation annotation-xml audio canvas datalist desc head iframe metadata noembed noframes
  noscript rp script style template title video`);
/** These have a line or a box of their own, so their words do not run into their neighbours'. */
const SET_APART = names(`address article aside blockquote body br button caption center dd details dialog dir div dl dt
  fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup
  option p plaintext pre search section select summary table td text textarea th tr ul xmp`);

function isHidden({ name, attribs }: Element): boolean {
  if (NOT_SHOWN.has(name) || (name === 'dialog' && attribs['open'] === undefined)) return true;
  return isMarkedHidden(attribs);
}

function isPreformatted(element: Element): boolean {
  for (let node: ParentNode | null = element; node; node = node.parent) {
    if (isTag(node) && PREFORMATTED.has(node.name)) return true;
  }
  return false;
}

/** Joins runs of text, with one space wherever there was white space or the edge of a box. */
class Text {
  value = '';
  #endsInSpace = true;
  #isApart = false;

  separate(isPre: boolean): void {
    if (!isPre) this.#isApart = true;
    else if (!this.#endsInSpace) this.addAsIs('\n');
  }

  addAsIs(run: string): void {
    if (run === '') return;
    this.value += this.#isApart && !this.#endsInSpace ? ` ${run}` : run;
    this.#endsInSpace = /[\t\n ]/.test(run.slice(-1));
    this.#isApart = false;
  }

  addWords(run: string): void {
    for (const [index, word] of run.split(/[\t\n\f\r ]+/).entries()) {
      if (index > 0) this.#isApart = true;
      this.addAsIs(word);
    }
  }
}

/** The element itself is read even if it is hidden, since it was asked for. A script or a style gives its source. */
export function textOf(element: Element): string {
  const isSource = SOURCE_CODE.has(element.name);
  const text = new Text();
  let isPre = isSource || isPreformatted(element);
  walk(element.children, {
    text: (data) => (isPre ? text.addAsIs(data) : text.addWords(data)),
    enter(inner) {
      if (isHidden(inner)) return 'skip';
      if (isPre && inner.name === 'br') {
        text.addAsIs('\n');
        return 'skip';
      }
      if (!SET_APART.has(inner.name)) return undefined;
      const wasPre = isPre;
      text.separate(wasPre);
      isPre ||= PREFORMATTED.has(inner.name);
      return () => text.separate((isPre = wasPre));
    },
  });
  return isSource ? text.value : trimBlankLines(text.value);
}

/** Keeps the indentation of the first line, and no-break spaces. */
function trimBlankLines(text: string): string {
  let end = text.length;
  while (end > 0 && '\t\n '.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end).replace(/^[\t\n ]*\n/, '');
}
