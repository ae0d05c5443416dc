import { mainContent } from '../../packages/content/src/main-content.ts';
import { findArticle } from '../../packages/content/src/selection/article.ts';
import { columnOf } from '../../packages/content/src/selection/clutter.ts';
import { findFurniture } from '../../packages/content/src/selection/navigation.ts';
import { kindOf } from '../../packages/content/src/selection/page-kind.ts';
import { readPage } from '../../packages/content/src/selection/page.ts';
import { passagesOf } from '../../packages/content/src/selection/passages.ts';
import { Removals } from '../../packages/content/src/selection/remove.ts';
import { measurer } from '../../packages/content/src/selection/signs.ts';
import { WEIGHTS } from '../../packages/content/src/selection/weights.ts';
import { mendTree } from '../../packages/content/src/tree/mend.ts';
import { parseTree } from '../../packages/content/src/tree/parse.ts';
import { isTag } from 'domhandler';
import { f1, labeller, readPages, wordsOf, type KnownPage } from './pages.ts';
import { regress, type Example } from './regression.ts';

type Weights = Record<string, number[]>;

/** A new sign gets a row of zeros in weights.ts before it is fitted. */
const SIGNS = Object.keys(WEIGHTS).sort();
/** On the common weights, on the corrections for products, and on those for listings. */
const PENALTIES = [0.25, 0.6, 0.6].flatMap((penalty) => SIGNS.map(() => penalty));
/** Articles are many, and the score seldom decides on them. */
const ARTICLE_IMPORTANCE = 0.25;
const FOLDS = 5;

/** Prints F1 by the type of page, and gives the source of weights.ts. */
export function fitWeights(folder: string): string {
  const pages = readPages(folder);
  const examples = pages.map(examplesOf);
  const weights = fit(examples.flat());
  const folds = Array.from({ length: FOLDS }, (_, fold) =>
    fit(examples.filter((_page, index) => index % FOLDS !== fold).flat()),
  );
  const scores = pages.map(({ type, words, html }, index) => {
    const { document } = parseTree(html());
    const score = (tried: Weights | undefined): number => {
      Object.assign(WEIGHTS, tried);
      return f1(wordsOf(mainContent(document, 'http://localhost/', ['text'], {}).text ?? ''), words);
    };
    return { type, fitted: score(weights), unseen: score(folds[index % FOLDS]) };
  });
  for (const type of [...new Set(pages.map((page) => page.type).sort()), 'all']) {
    const some = scores.filter((score) => type === 'all' || score.type === type);
    const mean = (key: 'fitted' | 'unseen'): string =>
      (some.reduce((sum, score) => sum + score[key], 0) / some.length).toFixed(3);
    console.log(`${type}: F1 ${mean('fitted')} fitted, ${mean('unseen')} cross-validated, on ${some.length} pages`);
  }
  return sourceOf(weights);
}

function examplesOf({ type, words: known, html }: KnownPage): Example[] {
  if (type === 'forum' || known.length <= 10) return [];
  const { document } = parseTree(html());
  const removals = new Removals();
  mendTree(document, removals);
  const root = document.children.find(isTag)!;
  const whole = readPage(root);
  if (kindOf(whole) === 'manual') return [];
  removals.remove(findFurniture(whole).map((box) => box.element));
  const page = readPage(root);
  const column = columnOf(page);
  const measure = measurer(page, findArticle(page).body);
  const label = labeller(known);
  const passages = passagesOf(page)
    .map((passage) => ({ passage, measures: measure(passage), words: wordsOf(passage.text) }))
    .filter(({ words }) => words.length > 0);
  // Pages count about alike, whatever their length.
  const size = known.length + passages.reduce((sum, { words }) => sum + words.length, 0) / 2 + 100;
  return passages.map(({ passage: { parts, topic }, measures, words }) => {
    const values: Record<string, number> = { ...measures };
    for (const sign of topic ? [...parts, topic] : parts) values[sign] = 1;
    const common = SIGNS.map((sign, index) => ({ index, value: values[sign] ?? 0 })).filter(({ value }) => value !== 0);
    const shift = (column + 1) * SIGNS.length;
    const own = column === 2 ? [] : common.map(({ index, value }) => ({ index: index + shift, value }));
    const importance = ((type === 'article' ? ARTICLE_IMPORTANCE : 1) * words.length) / size;
    return { inputs: [...common, ...own], label: label(words), importance };
  });
}

function fit(examples: Example[]): Weights {
  const coefficients = regress(examples, PENALTIES);
  const rowOf = (index: number): number[] =>
    [coefficients[index + SIGNS.length]!, coefficients[index + 2 * SIGNS.length]!, 0].map((correction) =>
      Number((coefficients[index]! + correction).toFixed(2)),
    );
  return Object.fromEntries(SIGNS.map((sign, index) => [sign, rowOf(index)]));
}

function sourceOf(weights: Weights): string {
  const rows = Object.entries(weights).sort(([, a], [, b]) => b[2]! - a[2]!);
  return `// scripts/fit-weights.mjs writes this file, from pages of WCXB, by Murrough Foley (CC BY 4.0).
import type { Measure } from './signs.ts';
import type { Part, Topic } from './vocabulary.ts';

/** What each sign adds to the log odds that a passage is content. */
export const WEIGHTS: Record<Measure | Part | Topic, readonly [product: number, listing: number, other: number]> = {
${rows.map(([sign, row]) => `  ${sign}: [${row.join(', ')}],\n`).join('')}};
`;
}
