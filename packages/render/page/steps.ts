// A list that turns replaces its rows at each click. Merging the steps gives one document with all of them, in order.
import type { Snapshot } from './snapshot.ts';

/** Of an element's text and links. One that keeps this much and gains more has grown, and was not replaced. */
const KEPT_SHARE = 0.75;

export interface Step extends Snapshot {
  children: Step[];
  /** It has left the DOM. */
  isPast?: boolean;
  /** Some of its descendants have. */
  hasPast?: boolean;
}

/** The newer step, with what has left the DOM since the older, unless `isDismissed` says that it is not wanted. */
export function mergeSteps(older: Step, newer: Step, isDismissed: (step: Step) => boolean): Step {
  if (older.content === newer.content && !older.hasPast) return newer;
  const successors = pairChildren(older.children, newer.children);
  const paired = new Set(successors.values());
  /** What is new, by the paired child that it comes before. */
  const added = new Map<Step, Step[]>();
  const run: Step[] = [];
  for (const child of newer.children) {
    if (paired.has(child)) added.set(child, run.splice(0));
    else run.push(child);
  }
  const children = older.children.flatMap((old): Step[] => {
    const successor = successors.get(old);
    if (successor) return [...added.get(successor)!, mergeSteps(old, successor, isDismissed)];
    if (old.isPast) return [old];
    // The space keeps inline rows apart.
    return old.content && !isDismissed(old) ? [{ ...old, end: `${old.end} `, isPast: true }] : [];
  });
  const all = [...children, ...run];
  const length = all.reduce((sum, child) => sum + child.length, newer.start.length + newer.end.length);
  return { ...newer, children: all, length, hasPast: all.some((child) => child.isPast || child.hasPast) };
}

/** From older children to newer: those that read alike, and then those that hold what changed. */
function pairChildren(older: Step[], newer: Step[]): Map<Step, Step> {
  const pairs = new Map<Step, Step>();
  const [before, now] = [older.filter(({ content }) => content), newer.filter(({ content }) => content)];
  const present = before.filter(({ isPast }) => !isPast);
  const byNode = new Map(now.map((each) => [each.node, each]));
  for (const old of present) {
    const same = byNode.get(old.node);
    if (same?.content === old.content) pairs.set(old, same);
  }
  const untouched = new Set(pairs.values());
  const unpaired = groupBy(
    now.filter((each) => !untouched.has(each)),
    ({ content }) => content,
  );
  for (const old of [...present, ...before.filter(({ isPast }) => isPast)]) {
    const same = pairs.has(old) ? undefined : unpaired.get(old.content)?.shift();
    if (same) pairs.set(old, same);
  }
  const paired = new Set(pairs.values());
  const shapes = groupBy(now, shapeOf);
  for (const [shape, alike] of groupBy(present, shapeOf)) {
    const others = shapes.get(shape) ?? [];
    const changed = others.filter((each) => !paired.has(each));
    const gone = alike.filter((each) => !pairs.has(each));
    // Siblings of one shape that change together are rows. They are kept whole, though a framework may reuse their nodes.
    const isAlone =
      gone.length === 1 && changed.length === 1 && alike.indexOf(gone[0]!) === others.indexOf(changed[0]!);
    for (const [index, old] of gone.entries()) {
      const successor = changed[index];
      if (successor && ((isAlone && isContainer(old)) || hasGrown(old, successor))) pairs.set(old, successor);
    }
  }
  return pairs;
}

function groupBy(steps: Step[], keyOf: (step: Step) => string): Map<string, Step[]> {
  const groups = new Map<string, Step[]>();
  for (const step of steps) if (!groups.get(keyOf(step))?.push(step)) groups.set(keyOf(step), [step]);
  return groups;
}

/** Its tag, and its first class, since later ones often tell a state. */
function shapeOf({ node, start }: Step): string {
  return node === document.body ? 'BODY' : `${node.nodeName}.${/ class="([^" ]*)/.exec(start)?.[1] ?? ''}`;
}

function isContainer({ node, children }: Step): boolean {
  return node.nodeName !== 'A' && children.some((child) => child.content && child.node instanceof Element);
}

function hasGrown(old: Step, successor: Step): boolean {
  const [before, now] = [partsOf(old), partsOf(successor)];
  if (old.node.nodeName === 'A' || now.size <= before.size) return false;
  return [...before].filter((part) => now.has(part)).length >= KEPT_SHARE * before.size;
}

/** Its texts, and the URLs of its links and images. */
export function partsOf(step: Step, parts = new Set<string>()): Set<string> {
  if (step.isPast || !step.content) return parts;
  const own = step.node instanceof Text ? step.content : / (?:href|src)="[^"]*"/.exec(step.start)?.[0];
  if (own) parts.add(own);
  for (const child of step.children) partsOf(child, parts);
  return parts;
}

/** For when `pushState` has moved the page: relative URLs that would now lead elsewhere are made absolute. */
export function rebase(step: Step, from: string, to: string): Step {
  if (!(step.node instanceof Element)) return step;
  const start = step.start.replace(/(?<= (?:href|src)=")[^"]*/g, (url) => {
    const [was, is] = [URL.parse(url, from)?.href, URL.parse(url, to)?.href];
    return was === undefined || was === is ? url : was;
  });
  return { ...step, start, children: step.children.map((child) => rebase(child, from, to)) };
}
