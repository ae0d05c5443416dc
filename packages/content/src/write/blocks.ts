// What the writers know of a page. Blocks nest to a bounded depth, so they can be printed by recursion.
import type { Element } from 'domhandler';

/** Links are told apart by identity, so two neighbours with one URL stay two. */
export type Mark = 'strong' | 'emphasis' | 'deleted' | { url: string };

/** A stretch of a line in one style. Its text is trimmed, and only an image's may be empty. */
export interface Run {
  kind: 'text' | 'code' | 'math' | 'image';
  text: string;
  /** The white space between this run and the one before. */
  gap: '' | ' ' | '\n';
  /** Outermost first, and at most one of each kind. */
  marks: readonly Mark[];
  /** An image's. */
  url?: string;
}

export interface Item {
  /** Null for a bullet. */
  number: number | null;
  blocks: Block[];
}

/** Rows of cells, each a line. */
export type Grid = Run[][][];

export type Block =
  | { kind: 'paragraph'; runs: Run[] }
  | { kind: 'heading'; level: number; runs: Run[]; element?: Element }
  | { kind: 'code'; language: string; text: string }
  | { kind: 'rule' }
  | { kind: 'quote'; blocks: Block[] }
  | { kind: 'list'; items: Item[] }
  | { kind: 'table'; header: Run[][] | null; rows: Grid };

export const plainRun = (text: string): Run => ({ kind: 'text', text, gap: ' ', marks: [] });

export const lengthOf = (runs: Run[]): number =>
  runs.reduce((sum, run) => sum + run.text.length + (run.url?.length ?? 0), 0);

/** Joins two sequences of runs with a space. */
export function appendRuns(target: Run[], runs: Run[]): Run[] {
  for (const [index, run] of runs.entries()) target.push(index === 0 ? { ...run, gap: ' ' } : run);
  return target;
}
