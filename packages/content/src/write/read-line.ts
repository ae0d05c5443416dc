// What lies within a line: text, its styles, links and images. It gives runs.
import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { names } from '../tree/elements.ts';
import type { Mark, Run } from './blocks.ts';
import { iconIn, textOfDrawing, type Icon } from './icons.ts';
import { signsOf } from './superscripts.ts';
import { imageUrl, type Resolve } from './urls.ts';
import { collapseSpace, type Visit, type Visitor } from './walk.ts';

/** Boxes within a line, whose words must not run into their neighbours'. */
const BOXES = names('button label select textarea');

export interface Style {
  kind: 'text' | 'code';
  marks: readonly Mark[];
  /** 0 outside a heading. */
  level: number;
  heading?: Element;
}

type Leave = (() => void) | undefined;

function both(outer: Leave, inner: Leave): Leave {
  if (!outer || !inner) return outer ?? inner;
  return () => {
    inner();
    outer();
  };
}

export class LineReader implements Visitor {
  #runs: Run[] = [];
  #gap: Run['gap'] = '';
  #style: Style = { kind: 'text', marks: [], level: 0 };
  #lastImage: string | null = null;
  /** Kept apart, since reading the end of a text that is still growing copies all of it. */
  #lastCharacter = '';
  #isAfterSign = false;
  #icon: Icon | undefined;
  readonly #resolve: Resolve;

  constructor(resolve: Resolve) {
    this.#resolve = resolve;
  }

  get style(): Style {
    return this.#style;
  }

  get isEmpty(): boolean {
    return this.#runs.length === 0;
  }

  get endsInBreak(): boolean {
    return this.#gap === '\n';
  }

  /** Gives the runs so far, and begins anew. */
  take(): Run[] {
    const runs = this.#runs;
    this.#runs = [];
    this.#lastCharacter = '';
    return runs;
  }

  text(data: string): void {
    const spaced = collapseSpace(data);
    const text = spaced.trim();
    if (spaced.startsWith(' ')) this.space();
    if (text === '') return;
    this.#isAfterSign = false;
    const { kind, marks } = this.#style;
    const last = this.#runs.at(-1);
    if (last?.kind === kind && last.marks === marks && this.#gap !== '\n') last.text += this.#gap + text;
    else this.#runs.push({ kind, text, gap: this.#gap, marks });
    this.#gap = spaced.endsWith(' ') ? ' ' : '';
    this.#lastImage = null;
    this.#lastCharacter = text.at(-1)!;
  }

  readonly space = (): void => {
    if (!this.#isAfterSign) this.#gap ||= ' ';
  };

  lineBreak(): void {
    this.#gap = '\n';
  }

  /** Call it as a cell or an item begins. */
  expectIcon(holder: Element): void {
    this.#icon = iconIn(holder);
    if (this.#icon?.element === holder) this.#writeIcon(this.#icon);
  }

  /** True if the element is the expected icon, which is then written. */
  readIcon(element: Element): boolean {
    return element === this.#icon?.element && this.#writeIcon(this.#icon);
  }

  enter(element: Element): Visit {
    const { name, attribs } = element;
    switch (name) {
      case 'a':
        return both(this.#signs(element), this.#link(attribs['href']));
      case 'b':
      case 'strong':
        return this.#mark('strong');
      case 'em':
      case 'i':
        return this.#mark('emphasis');
      case 'del':
      case 's':
      case 'strike':
        return this.#mark('deleted');
      case 'code':
      case 'kbd':
      case 'samp':
      case 'tt':
        return this.#code();
      case 'q':
        this.text('“');
        return () => this.text('”');
      case 'span':
      case 'sub':
      case 'sup':
        return this.#signs(element);
      case 'svg':
        return this.#drawing(element);
      case 'option':
        return this.#option(element);
      case 'img':
        return this.#image(element);
    }
    if (!BOXES.has(name)) return undefined;
    this.space();
    return this.space;
  }

  addRun(kind: Run['kind'], text: string, url?: string): void {
    this.#runs.push({ kind, text: collapseSpace(text).trim(), gap: this.#gap, marks: this.#style.marks, url });
    this.#gap = '';
    this.#lastCharacter = text.at(-1) ?? '';
  }

  restyle(change: Partial<Style>): () => void {
    const outer = this.#style;
    this.#style = { ...outer, ...change };
    return () => void (this.#style = outer);
  }

  #mark(mark: Mark): Visit {
    const { kind, marks, level } = this.#style;
    if (kind === 'code' || marks.includes(mark) || (level && mark === 'strong')) return undefined;
    return this.restyle({ marks: [...marks, mark] });
  }

  #code(): Visit {
    const { kind, marks } = this.#style;
    // The copy keeps this element's runs apart from those of the next one.
    return kind === 'code' ? undefined : this.restyle({ kind: 'code', marks: [...marks] });
  }

  #link(href: string | undefined): Leave {
    const { marks, level } = this.#style;
    // A heading's link within its page leads to itself, or to the table of contents.
    if (href === undefined || (level && href.startsWith('#'))) return undefined;
    const url = this.#resolve(href);
    if (url === null) return undefined;
    return this.restyle({ marks: [...marks.filter((mark) => typeof mark === 'string'), { url }] });
  }

  #signs(element: Element): Leave {
    const signs = signsOf(element, this.#gap === '' ? this.#lastCharacter : '');
    if (!signs) return undefined;
    this.text(signs[0]);
    // Space within the element must not part it from its signs.
    this.#isAfterSign = true;
    return () => {
      const gap = this.#gap;
      this.#gap = '';
      this.text(signs[1]);
      this.#gap = gap;
    };
  }

  /** False for an image that says more as an image. */
  #writeIcon({ element, text, isAnswer }: Icon): boolean {
    if (element.name === 'img' && !isAnswer && imageUrl(element, this.#resolve) !== null) return false;
    this.text(` ${text} `);
    return true;
  }

  #option(option: Element): Visit {
    if (prevElementSibling(option)) this.text(' /');
    this.space();
    return this.space;
  }

  #drawing(svg: Element): Visit {
    const text = textOfDrawing(svg);
    if (text !== '') this.text(` ${text} `);
    return 'skip';
  }

  #image(image: Element): Visit {
    const url = imageUrl(image, this.#resolve);
    // A lazy image is often followed by its twin in a noscript.
    if (
      url === null ||
      (url === this.#lastImage && image.parent && 'name' in image.parent && image.parent.name === 'noscript')
    )
      return 'skip';
    this.addRun('image', image.attribs['alt'] ?? '', url);
    this.#lastImage = url;
    return 'skip';
  }
}
