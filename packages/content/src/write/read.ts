// One pass over the nodes, which gives blocks. What is hidden or is navigation has been decided before.
import { type AnyNode, type Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { type Block, type Mark, type Run } from './blocks.ts';
import { codeOf, isGutterBesideCode, languageOf } from './code.ts';
import { iconIn, textOfDrawing, type Icon } from './icons.ts';
import { integer, List } from './lists.ts';
import { signsOf } from './superscripts.ts';
import { formulaOf, type Formula } from './math.ts';
import { tableBlocks, type Row } from './tables.ts';
import { imageUrl, type Resolve } from './urls.ts';
import { names } from '../tree/elements.ts';
import { collapseSpace, hasClass, isNotText, walk, type Visit, type Visitor } from './walk.ts';

/** Lists, quotes and tables that lie deeper give plain paragraphs, or indentation would outgrow the page. */
export const MAX_NESTING = 24;

const BLOCKS = names(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form header hgroup legend li main menu nav ol p search section summary table td th tr ul`);
/** Boxes within a line, whose words must not run into their neighbours'. */
const BOXES = names('button label select textarea');
/** Sphinx's signature of a function or a class. */
const isSignature = hasClass('sig');

interface Style {
  kind: 'text' | 'code';
  marks: readonly Mark[];
  /** 0 outside a heading. */
  level: number;
  heading?: Element;
}

type Container = List | { rows: Row[] } | null;

type Leave = (() => void) | undefined;

function both(outer: Leave, inner: Leave): Leave {
  if (!outer || !inner) return outer ?? inner;
  return () => {
    inner();
    outer();
  };
}

class BlockReader implements Visitor {
  /** Where the next block goes: the page, an item, a quote or a cell. */
  blocks: Block[] = [];
  #container: Container = null;
  #depth = 0;
  #runs: Run[] = [];
  #gap: Run['gap'] = '';
  #style: Style = { kind: 'text', marks: [], level: 0 };
  #lastImage: string | null = null;
  /** That of the cell or the item that began last. */
  #icon: Icon | undefined;
  readonly #resolve: Resolve;

  constructor(resolve: Resolve) {
    this.#resolve = resolve;
  }

  text(data: string): void {
    const spaced = collapseSpace(data);
    const text = spaced.trim();
    if (spaced.startsWith(' ')) this.#space();
    if (text === '') return;
    const { kind, marks } = this.#style;
    const last = this.#runs.at(-1);
    if (last?.kind === kind && last.marks === marks && this.#gap !== '\n') last.text += this.#gap + text;
    else this.#runs.push({ kind, text, gap: this.#gap, marks });
    this.#gap = spaced.endsWith(' ') ? ' ' : '';
    this.#lastImage = null;
  }

  enter(element: Element): Visit {
    const formula = formulaOf(element);
    if (formula) return this.#formula(formula);
    if (isNotText(element) || isGutterBesideCode(element)) return 'skip';
    if (element === this.#icon?.element && this.#writeIcon(this.#icon)) return 'skip';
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
      case 'br':
        return this.#lineBreak();
      case 'img':
        return this.#image(element);
      case 'input':
        return this.#checkbox(element);
      case 'hr':
        return this.#add({ kind: 'rule' });
      case 'listing':
      case 'plaintext':
      case 'pre':
      case 'xmp':
        return this.#codeBlock(codeOf(element), languageOf(element));
      case 'h1':
      case 'h2':
      case 'h3':
      case 'h4':
      case 'h5':
      case 'h6':
        return this.#paragraphIn({ level: Number(name[1]), heading: element });
      case 'summary':
        return this.#paragraphIn({ marks: ['strong'] });
    }
    if (BLOCKS.has(name))
      return this.#structure(element) ?? this.#apart(this.#style.level ? this.#space : this.endParagraph);
    return BOXES.has(name) ? this.#apart(this.#space) : undefined;
  }

  readonly endParagraph = (): void => {
    const runs = this.#runs;
    if (runs.length === 0) return;
    const { level, heading: element } = this.#style;
    this.blocks.push(level ? { kind: 'heading', level, runs, element } : { kind: 'paragraph', runs });
    this.#runs = [];
  };

  readonly #space = (): void => {
    this.#gap ||= ' ';
  };

  #apart(separate: () => void): Visit {
    separate();
    return separate;
  }

  #add(block: Block): Visit {
    this.endParagraph();
    this.blocks.push(block);
    return 'skip';
  }

  #addRun(kind: Run['kind'], text: string, url?: string): void {
    this.#runs.push({ kind, text: collapseSpace(text).trim(), gap: this.#gap, marks: this.#style.marks, url });
    this.#gap = '';
  }

  #restyle(change: Partial<Style>): () => void {
    const outer = this.#style;
    this.#style = { ...outer, ...change };
    return () => void (this.#style = outer);
  }

  #paragraphIn(change: Partial<Style>): Visit {
    this.endParagraph();
    const restore = this.#restyle(change);
    return () => {
      this.endParagraph();
      restore();
    };
  }

  #mark(mark: Mark): Visit {
    const { kind, marks, level } = this.#style;
    if (kind === 'code' || marks.includes(mark) || (level && mark === 'strong')) return undefined;
    return this.#restyle({ marks: [...marks, mark] });
  }

  #code(): Visit {
    const { kind, marks } = this.#style;
    // The copy keeps this element's runs apart from those of the next one.
    return kind === 'code' ? undefined : this.#restyle({ kind: 'code', marks: [...marks] });
  }

  #link(href: string | undefined): Leave {
    const { marks, level } = this.#style;
    // A heading's link within its page leads to itself, or to the table of contents.
    if (href === undefined || (level && href.startsWith('#'))) return undefined;
    const url = this.#resolve(href);
    if (url === null) return undefined;
    return this.#restyle({ marks: [...marks.filter((mark) => typeof mark === 'string'), { url }] });
  }

  #signs(element: Element): Leave {
    const signs = signsOf(element, this.#gap === '' ? (this.#runs.at(-1)?.text.at(-1) ?? '') : '');
    if (!signs) return undefined;
    this.text(signs[0]);
    return () => this.text(signs[1]);
  }

  /** False for an image that says more as an image. */
  #writeIcon({ element, text, isAnswer }: Icon): boolean {
    if (element.name === 'img' && !isAnswer && imageUrl(element, this.#resolve) !== null) return false;
    this.text(` ${text} `);
    return true;
  }

  #option(option: Element): Visit {
    if (prevElementSibling(option)) this.text(' /');
    return this.#apart(this.#space);
  }

  #drawing(svg: Element): Visit {
    const text = textOfDrawing(svg);
    if (text !== '') this.text(` ${text} `);
    return 'skip';
  }

  #lineBreak(): Visit {
    if (this.#gap === '\n' && !this.#style.level) this.endParagraph();
    this.#gap = '\n';
    return undefined;
  }

  #image(image: Element): Visit {
    const url = imageUrl(image, this.#resolve);
    // A lazy image is often followed by its twin in a noscript.
    if (
      url === null ||
      (url === this.#lastImage && image.parent && 'name' in image.parent && image.parent.name === 'noscript')
    )
      return 'skip';
    this.#addRun('image', image.attribs['alt'] ?? '', url);
    this.#lastImage = url;
    return 'skip';
  }

  /** Only a task list's: other checkboxes are controls, such as a menu's switch. */
  #checkbox({ attribs }: Element): Visit {
    const startsItem = this.#container instanceof List && this.blocks.length + this.#runs.length === 0;
    if (startsItem && attribs['type'] === 'checkbox') this.text('checked' in attribs ? '[x] ' : '[ ] ');
    return undefined;
  }

  #codeBlock(text: string, language: string): Visit {
    if (text !== '') return this.#add({ kind: 'code', language, text });
    this.endParagraph();
    return 'skip';
  }

  #formula({ tex, isBlock }: Formula): Visit {
    const text = collapseSpace(tex).trim();
    if (isBlock) return this.#codeBlock(text, 'math');
    if (text !== '') this.#addRun('math', text);
    return 'skip';
  }

  /** Undefined for an element that is no list, quote or table, or is a part of one that is not open. */
  #structure(element: Element): Visit {
    const { name, attribs } = element;
    const container = this.#container;
    if (container instanceof List && (name === 'li' || name === 'dt')) {
      this.endParagraph();
      // Whatever comes before the next item joins this one: a dd, or a list put straight into a list.
      this.blocks = container.add(element);
      this.#icon = name === 'li' ? iconIn(element) : undefined;
      return isSignature(element) ? this.#paragraphIn({ kind: 'code' }) : this.endParagraph;
    }
    if (container && 'rows' in container) {
      if (name === 'tr') container.rows.push({ cells: [], group: element.parent });
      if (name === 'td' || name === 'th') return this.#cell(element, container.rows);
    }
    if (this.#depth >= MAX_NESTING) return undefined;
    if (name === 'blockquote') {
      const blocks: Block[] = [];
      return this.#nest(null, blocks, () => (blocks.length > 0 ? [{ kind: 'quote', blocks }] : []));
    }
    if (name === 'table') {
      const rows: Row[] = [];
      const isPresentation = attribs['role'] === 'presentation' || attribs['role'] === 'none';
      return this.#nest({ rows }, this.blocks, () => tableBlocks(rows, isPresentation));
    }
    if (name !== 'ul' && name !== 'ol' && name !== 'dl' && name !== 'menu') return undefined;
    const list = new List(element);
    return this.#nest(list, this.blocks, () => list.finish());
  }

  #cell(cell: Element, rows: Row[]): Visit {
    const { name, attribs, parent } = cell;
    if (rows.length === 0) rows.push({ cells: [], group: null });
    const group = parent?.parent;
    const blocks: Block[] = [];
    rows.at(-1)?.cells.push({
      blocks,
      isHeader: name === 'th' || (!!group && 'name' in group && group.name === 'thead'),
      colspan: integer(attribs['colspan'], 1) || 1,
      rowspan: integer(attribs['rowspan'], 1) || Infinity,
    });
    const leave = this.#nest(null, blocks, () => []);
    this.#icon = iconIn(cell);
    if (this.#icon?.element === cell) this.#writeIcon(this.#icon);
    return leave;
  }

  /** Reads an element's children into `blocks`, and then adds what `finish` makes of them. */
  #nest(container: Container, blocks: Block[], finish: () => Block[]): Visit {
    this.endParagraph();
    const outer = { container: this.#container, blocks: this.blocks };
    this.#container = container;
    this.blocks = blocks;
    this.#depth++;
    return () => {
      this.endParagraph();
      this.#container = outer.container;
      this.blocks = outer.blocks;
      this.#depth--;
      for (const block of finish()) this.blocks.push(block);
    };
  }
}

export function readBlocks(nodes: readonly AnyNode[], resolve: Resolve): Block[] {
  const reader = new BlockReader(resolve);
  for (const [index, node] of nodes.entries()) {
    // Nodes from different places in the page do not share a paragraph.
    if (node.prev !== nodes[index - 1]) reader.endParagraph();
    walk([node], reader);
  }
  reader.endParagraph();
  return reader.blocks;
}
