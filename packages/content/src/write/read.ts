// One pass over the nodes, which gives blocks. What is hidden or is navigation has been decided before.
import type { AnyNode, Element } from 'domhandler';
import { names } from '../tree/elements.ts';
import type { Block } from './blocks.ts';
import { codeOf, isGutterBesideCode, languageOf } from './code.ts';
import { integer, List } from './lists.ts';
import { formulaOf, withoutComments, type Formula } from './math.ts';
import { LineReader, type Style } from './read-line.ts';
import { tableBlocks, type Row } from './tables.ts';
import type { Resolve } from './urls.ts';
import { collapseSpace, hasClass, isNotText, walk, type Visit, type Visitor } from './walk.ts';

/** Lists, quotes and tables that lie deeper give plain paragraphs, or indentation would outgrow the page. */
export const MAX_NESTING = 24;

const BLOCKS = names(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form header hgroup legend li main menu nav ol p search section summary table td th tr ul`);
/** Sphinx's signature of a function or a class. */
const isSignature = hasClass('sig');
/** The label of a note or a warning, in Sphinx and MkDocs. */
const isNoteTitle = hasClass('admonition-title');

type Container = List | { rows: Row[] } | null;

class BlockReader implements Visitor {
  /** Where the next block goes: the page, an item, a quote or a cell. */
  blocks: Block[] = [];
  #container: Container = null;
  #depth = 0;
  readonly #line: LineReader;

  constructor(resolve: Resolve) {
    this.#line = new LineReader(resolve);
  }

  text(data: string): void {
    this.#line.text(data);
  }

  enter(element: Element): Visit {
    const formula = formulaOf(element);
    if (formula) return this.#formula(formula);
    if (isNotText(element) || isGutterBesideCode(element) || this.#line.readIcon(element)) return 'skip';
    const { name } = element;
    switch (name) {
      case 'br':
        return this.#lineBreak();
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
    if (!BLOCKS.has(name)) return this.#line.enter(element);
    if (isNoteTitle(element)) return this.#paragraphIn({ marks: ['strong'] });
    return this.#structure(element) ?? this.#apart(this.#line.style.level ? this.#line.space : this.endParagraph);
  }

  readonly endParagraph = (): void => {
    if (this.#line.isEmpty) return;
    const runs = this.#line.take();
    const { level, heading: element } = this.#line.style;
    this.blocks.push(level ? { kind: 'heading', level, runs, element } : { kind: 'paragraph', runs });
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

  #paragraphIn(change: Partial<Style>): Visit {
    this.endParagraph();
    const restore = this.#line.restyle(change);
    return () => {
      this.endParagraph();
      restore();
    };
  }

  #lineBreak(): Visit {
    if (this.#line.endsInBreak && !this.#line.style.level) this.endParagraph();
    this.#line.lineBreak();
    return undefined;
  }

  /** Only a task list's: other checkboxes are controls, such as a menu's switch. */
  #checkbox({ attribs }: Element): Visit {
    const startsItem = this.#container instanceof List && this.blocks.length === 0 && this.#line.isEmpty;
    if (startsItem && attribs['type'] === 'checkbox') this.text('checked' in attribs ? '[x] ' : '[ ] ');
    return undefined;
  }

  #codeBlock(text: string, language: string): Visit {
    if (text !== '') return this.#add({ kind: 'code', language, text });
    this.endParagraph();
    return 'skip';
  }

  #formula({ tex, isBlock }: Formula): Visit {
    const text = collapseSpace(withoutComments(tex)).trim();
    if (isBlock) return this.#codeBlock(text, 'math');
    if (text !== '') this.#line.addRun('math', text);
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
      if (name === 'li') this.#line.expectIcon(element);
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
    this.#line.expectIcon(cell);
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
