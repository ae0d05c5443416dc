// Blocks in groups that fit. A block is cut only if it must be, and each piece is a block of its own kind.
import { appendRuns, plainRun, type Block, type Item, type Run } from '../write/blocks.ts';
import { cutText, mostThatFit, type Fits } from './cut-text.ts';
import { withUrlAsText } from './links.ts';

/** Whatever goes around or before a piece must leave room for this, so that cutting always makes headway. */
const ROOM = 'x'.repeat(40);
const ROOM_BLOCK: Block = { kind: 'code', language: '', text: ROOM };

interface Cutter<Unit> {
  /** Pieces of a unit, in groups that fit. */
  cut(unit: Unit, fits: Fits<Unit[]>): Iterable<Unit[]>;
  /** Whether these few should stay with the start of the next unit, even if that must be cut for it. */
  leadsInto?(lead: Unit[], next: Unit, fits: Fits<Unit[]>): boolean;
}

function* group<Unit>(units: Unit[], fits: Fits<Unit[]>, cutter: Cutter<Unit>): Iterable<Unit[]> {
  for (let start = 0; start < units.length;) {
    const count = mostThatFit(units.length - start, (length) => fits(units.slice(start, start + length)));
    let lead = units.slice(start, (start += count));
    const next = units[start];
    if (count > 0 && (next === undefined || !cutter.leadsInto?.(lead, next, fits))) {
      yield lead;
      continue;
    }
    for (const piece of cutter.cut(next!, (some) => fits([...lead, ...some]))) {
      yield [...lead, ...piece];
      lead = [];
    }
    if (lead.length > 0) yield lead;
    start++;
  }
}

function* map<From, To>(pieces: Iterable<From>, change: (piece: From) => To): Iterable<To> {
  for (const piece of pieces) yield change(piece);
}

const paragraph = (runs: Run[]): Block => ({ kind: 'paragraph', runs });

function* cutRun(run: Run, fits: Fits<Run[]>): Iterable<Run[]> {
  const holding = (text: string): Run[] => (text.trim() === '' ? [] : [{ ...run, text: text.trim() }]);
  const bare = withUrlAsText(run);
  if (bare && (run.kind === 'image' || !fits(holding(ROOM)))) yield* group(bare, fits, { cut: cutRun });
  else
    yield* map(
      cutText(run.text, (text) => fits(holding(text))),
      holding,
    );
}

const SENTENCE_END = /(?<=[.!?])(?= [^\p{Ll}])|(?<=[。！？])(?![。！？」』）\p{M}])/u;

function sentencesOf(runs: Run[]): Run[][] {
  const sentences: Run[][] = [[]];
  for (const run of runs) {
    const texts = run.kind === 'text' && run.marks.length === 0 ? run.text.split(SENTENCE_END) : [run.text];
    for (const [index, text] of texts.entries()) {
      const gap = index === 0 ? run.gap : text.startsWith(' ') ? ' ' : '';
      const last = sentences.at(-1)!.at(-1);
      const isNew = index > 0 || gap === '\n' || (gap === ' ' && /[.!?]/.test(last?.text.at(-1) ?? ''));
      if (last && isNew) sentences.push([]);
      sentences.at(-1)!.push({ ...run, text: text.trimStart(), gap });
    }
  }
  return sentences;
}

/** Between sentences if it can be, or else between runs, or else within one. */
function cutRuns(runs: Run[], fits: Fits<Run[]>): Iterable<Run[]> {
  const groups = group(sentencesOf(runs), (sentences) => fits(sentences.flat()), {
    cut: (sentence) => map(group(sentence, fits, { cut: cutRun }), (piece) => [piece]),
  });
  return map(groups, (sentences) => sentences.flat());
}

/** Each piece of a row has its cells in their columns. */
function cutRow(row: Run[][], fits: Fits<Run[][][]>): Iterable<Run[][][]> {
  type Cell = [column: number, runs: Run[]];
  const rowOf = (cells: Cell[]): Run[][][] => {
    const kept = new Map(cells);
    return [row.map((_, column) => kept.get(column) ?? [])];
  };
  const groups = group<Cell>([...row.entries()], (cells) => fits(rowOf(cells)), {
    cut: ([column, runs], fitsCells) =>
      map(
        cutRuns(runs, (piece) => fitsCells([[column, piece]])),
        (piece) => [[column, piece]],
      ),
    leadsInto: (lead, next, fitsCells) => !fitsCells([next]) && fitsCells([...lead, [next[0], [plainRun(ROOM)]]]),
  });
  return map(groups, rowOf);
}

/** Each piece repeats the header, unless that would take most of it. With no room for the columns, rows are lines. */
function cutTable(table: Extract<Block, { kind: 'table' }>, fits: Fits<Block[]>): Iterable<Block[]> {
  const { header, rows } = table;
  const width = rows.reduce((most, row) => Math.max(most, row.length), header?.length ?? 0);
  const room = Array.from({ length: width }, (_, column) => (column === 0 ? [plainRun(ROOM)] : []));
  const holding = (some: Run[][][]): Block[] => [{ ...table, rows: some }];
  if (rows.length > 0 && fits(holding([header ?? [], room])))
    return map(
      group(rows, (some) => fits(holding(some)), { cut: cutRow }),
      holding,
    );
  if (header) return cutTable({ ...table, header: null, rows: [header, ...rows] }, fits);
  const line = (row: Run[][]): Block =>
    paragraph(row.reduce((runs, cell, at) => appendRuns(at > 0 ? appendRuns(runs, [plainRun('|')]) : runs, cell), []));
  return groupBlocks(rows.map(line), fits);
}

/** With no room for the indentation, the blocks are given without it. */
function cutWithin(
  blocks: Block[],
  wrap: (blocks: Block[]) => Block,
  fits: Fits<Block[]>,
  label: Block[] = [],
): Iterable<Block[]> {
  if (!fits([wrap([ROOM_BLOCK])])) return groupBlocks([...label, ...blocks], fits);
  return map(
    groupBlocks(blocks, (some) => fits([wrap(some)])),
    (some) => [wrap(some)],
  );
}

function* cutList(list: Extract<Block, { kind: 'list' }>, fits: Fits<Block[]>): Iterable<Block[]> {
  const holding = (items: Item[]): Block => ({ ...list, items });
  for (let start = 0; start < list.items.length;) {
    const from = (length: number): Block[] => [holding(list.items.slice(start, start + length))];
    const count = mostThatFit(list.items.length - start, (length) => fits(from(length)));
    const item = list.items[start]!;
    const label = item.number === null ? [] : [paragraph([plainRun(`${item.number}.`)])];
    if (count > 0) yield from(count);
    else yield* cutWithin(item.blocks, (blocks) => holding([{ ...item, blocks }]), fits, label);
    start += count || 1;
  }
}

function cutBlock(block: Block, fits: Fits<Block[]>): Iterable<Block[]> {
  switch (block.kind) {
    case 'paragraph':
    case 'heading': {
      const holding = (runs: Run[]): Block[] => (runs.length > 0 ? [{ ...block, runs }] : []);
      return map(
        cutRuns(block.runs, (runs) => fits(holding(runs))),
        holding,
      );
    }
    case 'code': {
      const holding = (text: string): Block[] => [{ ...block, text }];
      return map(
        cutText(block.text, (text) => fits(holding(text))),
        holding,
      );
    }
    case 'quote':
      return cutWithin(block.blocks, (blocks) => ({ ...block, blocks }), fits);
    case 'list':
      return cutList(block, fits);
    case 'table':
      return cutTable(block, fits);
    case 'rule':
      return [];
  }
}

/** A heading, or a few words before a long block, would say nothing alone. */
function leadsInto(lead: Block[], next: Block, fits: Fits<Block[]>): boolean {
  return fits([...lead, ...lead, ...lead, ROOM_BLOCK]) && (lead.at(-1)?.kind === 'heading' || !fits([next]));
}

/** Read the groups one at a time: `fits` may allow more once the first has been taken. */
export function groupBlocks(blocks: Block[], fits: Fits<Block[]>): Iterable<Block[]> {
  return group(blocks, fits, { cut: cutBlock, leadsInto });
}
