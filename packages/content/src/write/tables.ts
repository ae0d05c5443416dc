// A table becomes a grid of one-line cells, or else the blocks of its cells in reading order.
import { appendRuns, lengthOf, plainRun, type Block, type Grid, type Run } from './blocks.ts';

export interface Cell {
  blocks: Block[];
  isHeader: boolean;
  colspan: number;
  rowspan: number;
}

export interface Row {
  cells: Cell[];
  /** Its thead, tbody or tfoot. No cell spans past the end of one. */
  group: unknown;
}

/** Longer text is written once, and not again for each row that it spans or labels. */
const MAX_REPEATED_LENGTH = 200;
/** In a table without a header, a longer cell is a column of the page's layout. */
const MAX_DATA_LENGTH = 1000;
/** If spans and padding would make more places than this for each cell, they are ignored. */
const MAX_PLACES_PER_CELL = 16;

const isFilled = (cell: Cell): boolean => cell.blocks.length > 0;
const isHeaderRow = ({ cells }: Row): boolean =>
  cells.some((cell) => cell.isHeader) && cells.every((cell) => cell.isHeader || !isFilled(cell));

/** Whether the blocks can be put on one line without harm. */
function fitsLine(blocks: Block[], isHeader: boolean): boolean {
  return blocks.every((block) => {
    if (block.kind === 'code') return !block.text.includes('\n');
    if (block.kind === 'quote') return fitsLine(block.blocks, isHeader);
    if (block.kind === 'list') return block.items.every((item) => fitsLine(item.blocks, isHeader));
    return block.kind === 'heading' ? isHeader : block.kind !== 'table';
  });
}

function lineOf(blocks: Block[], line: Run[] = []): Run[] {
  for (const block of blocks) {
    if ('runs' in block) appendRuns(line, block.runs);
    else if (block.kind === 'code') line.push({ ...plainRun(block.text.trim()), kind: 'code' });
    else if (block.kind === 'quote') lineOf(block.blocks, line);
    else if (block.kind === 'list') {
      for (const { number, blocks: inner } of block.items) {
        line.push(plainRun(number === null ? '•' : `${number}.`));
        lineOf(inner, line);
      }
    }
  }
  return line;
}

/** Each cell in every place that it covers. Null if the grid would be out of proportion to the markup. */
function placeCells(rows: Row[]): (Cell | undefined)[][] | null {
  const count = rows.reduce((sum, row) => sum + row.cells.length, 0);
  const maxWidth = (MAX_PLACES_PER_CELL * count) / rows.length;
  const grid: (Cell | undefined)[][] = [];
  let above: { cell: Cell; lastRow: number }[] = [];
  let width = 0;
  for (const [index, { cells, group }] of rows.entries()) {
    if (group !== rows[index - 1]?.group) above = [];
    const places = Array.from(above, (span) => (span && span.lastRow >= index ? span.cell : undefined));
    let column = 0;
    for (const cell of cells) {
      while (places[column]) column++;
      if (column >= maxWidth) return null;
      width = Math.max(width, column + 1);
      for (const end = Math.min(column + cell.colspan, maxWidth); column < end; column++) {
        places[column] = cell;
        above[column] = { cell, lastRow: index + cell.rowspan - 1 };
      }
    }
    grid.push(places);
  }
  // `colspan=100` only means "to the end of the row".
  return grid.map((places) => Array.from({ length: width }, (_, column) => places[column]));
}

/** A spanning cell is repeated down its rows, so that each row can be read alone, and across a header's columns. */
function gridOf(places: (Cell | undefined)[][], headerRows: number): Grid {
  const repeats = new Map<Cell, Run[]>();
  return places.map((row, index) =>
    row.map((cell, column) => {
      if (!cell || (index >= headerRows && cell === row[column - 1])) return [];
      const repeat = repeats.get(cell);
      if (repeat) return repeat;
      const line = lineOf(cell.blocks);
      repeats.set(cell, lengthOf(line) <= MAX_REPEATED_LENGTH ? line : []);
      return line;
    }),
  );
}

/** Markdown has one header row, so the headers above a column are joined. */
function joinHeaders(rows: Grid): Run[][] {
  const header: Run[][] = [];
  for (const [index, row] of rows.entries()) {
    for (const [column, line] of row.entries()) {
      header[column] ??= [];
      if (line !== rows[index - 1]?.[column]) appendRuns(header[column], line);
    }
  }
  return header;
}

const withColon = (line: Run[]): Run[] =>
  line.at(-1)?.text.endsWith(':') ? line : [...line, { ...plainRun(':'), gap: '' }];

/** Cell after cell, each under its column's header, with a rule between rows. */
function records(places: (Cell | undefined)[][], header: Run[][]): Block[] {
  const blocks: Block[] = [];
  const written = new Set<Cell>();
  const isLabel = (line: Run[]): boolean => header.length > 1 && lengthOf(line) <= MAX_REPEATED_LENGTH;
  const labels = header.map((line) => (line.length > 0 && isLabel(line) ? withColon(line) : []));
  const unused = new Set(header.filter((line) => line.length > 0));
  for (const row of places) {
    blocks.push({ kind: 'rule' });
    for (const [column, cell] of row.entries()) {
      if (!cell || !isFilled(cell) || written.has(cell)) continue;
      written.add(cell);
      const label = labels[column] ?? [];
      const [first, ...rest] = cell.blocks;
      if (label.length > 0) unused.delete(header[column]!);
      if (first?.kind === 'paragraph') blocks.push({ kind: 'paragraph', runs: appendRuns([...label], first.runs) });
      else if (label.length > 0) blocks.push({ kind: 'paragraph', runs: label }, first!);
      else blocks.push(first!);
      for (const block of rest) blocks.push(block);
    }
  }
  return [...[...unused].map((runs): Block => ({ kind: 'paragraph', runs })), ...blocks, { kind: 'rule' }];
}

export function tableBlocks(rows: Row[], isPresentation: boolean): Block[] {
  const cells = rows.flatMap((row) => row.cells).filter(isFilled);
  const inOrder = (): Block[] => cells.flatMap((cell) => cell.blocks);
  if (isPresentation || cells.length <= 1) return inOrder();

  const firstBodyRow = rows.findIndex((row) => !isHeaderRow(row));
  const headerRows = firstBodyRow === -1 ? 1 : firstBodyRow;
  const misfits = cells.filter((cell) => !fitsLine(cell.blocks, cell.isHeader));
  const isOneColumn = rows.every((row) => row.cells.length <= 1);
  const isLayout =
    headerRows === 0
      ? misfits.length > 0 || isOneColumn || cells.some((cell) => lengthOf(lineOf(cell.blocks)) > MAX_DATA_LENGTH)
      : misfits.some((cell) => cell.isHeader);
  if (isLayout) return inOrder();

  const places = placeCells(rows) ?? rows.map((row) => row.cells);
  if (misfits.length > 0 || (isOneColumn && cells.some((cell) => cell.blocks.length > 1))) {
    return records(places.slice(headerRows), joinHeaders(gridOf(places.slice(0, headerRows), headerRows)));
  }
  const grid = gridOf(places, headerRows);
  const header = headerRows > 0 ? joinHeaders(grid.slice(0, headerRows)) : null;
  return [{ kind: 'table', header, rows: grid.slice(headerRows).filter((row) => row.some((line) => line.length > 0)) }];
}
