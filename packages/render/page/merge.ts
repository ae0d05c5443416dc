// A virtual list holds only the rows near the view. Merging the snapshots of each step gives all of them.
import type { Box, Snapshot } from './snapshot.ts';

/** The newer snapshot, with what scrolling has removed since the older. `onRemoved` hears of each such part once. */
export function merge(older: Snapshot, newer: Snapshot, onRemoved: (box: Box) => void): Snapshot {
  if (older === newer || (older.content === newer.content && !older.hasRemoved)) return newer;
  const shown = inShownOrder(newer.children);
  const same = pairByContent(older.children, shown);
  const others = othersAfter(shown, new Set(same.values()));
  const lifts = liftsOf(older.children, same);
  const merged = new Map<Snapshot, Snapshot>();
  /** By the child of `newer` that they follow. */
  const removed = new Map<Snapshot | null, Snapshot[]>();
  let [lastSame, previous]: (Snapshot | null)[] = [null, null];

  for (const [index, old] of older.children.entries()) {
    if (!old.content) continue;
    lastSame = same.get(old) ?? lastSame;
    const inItsPlace = others.get(lastSame ?? null)?.filter((each) => takesPlaceOf(old, each)) ?? [];
    const free = inItsPlace.filter((each) => !merged.has(each));
    const successor = same.get(old) ?? free.find(({ node }) => node === old.node) ?? free[0];
    if (successor) {
      merged.set(successor, merge(old, successor, onRemoved));
      previous = successor;
    } else if (old.hasRemoved || (inItsPlace.length === 0 && wasScrolledAway(old, lifts[index]!, shown))) {
      if (!old.hasRemoved && old.box) onRemoved(old.box);
      append(removed, previous ?? null, old.hasRemoved ? old : { ...old, hasRemoved: true });
    }
  }

  const after = (child: Snapshot | null) => removed.get(child) ?? [];
  const rest = (removed.size > 0 ? shown : newer.children).flatMap((each) => [
    merged.get(each) ?? each,
    ...after(each),
  ]);
  const children = [...after(null), ...rest];
  const length = children.reduce((sum, child) => sum + child.length, newer.start.length + newer.end.length);
  return { ...newer, children, length, hasRemoved: children.some((child) => child.hasRemoved) };
}

function append<Key>(lists: Map<Key, Snapshot[]>, key: Key, item: Snapshot): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** A list that reuses its nodes holds them in any order. What has no box stays where it is. */
function inShownOrder(children: Snapshot[]): Snapshot[] {
  const placed = children.filter(({ box }) => box).sort((one, other) => one.box!.top - other.box!.top);
  let next = 0;
  return children.map((child) => (child.box ? placed[next++]! : child));
}

/** From older children to newer. Rows may read alike, so those in the same place are paired first. */
function pairByContent(older: Snapshot[], newer: Snapshot[]): Map<Snapshot, Snapshot> {
  const unpaired = new Map<string, Snapshot[]>();
  for (const child of newer) if (child.content) append(unpaired, child.content, child);
  const pairs = new Map<Snapshot, Snapshot>();
  for (const isPair of [isInSamePlace, hasMoved]) {
    for (const old of older) {
      const alike = pairs.has(old) ? undefined : unpaired.get(old.content);
      const index = alike?.findIndex((each) => isPair(old, each, alike.length)) ?? -1;
      if (index >= 0) pairs.set(old, alike!.splice(index, 1)[0]!);
    }
  }
  return pairs;
}

const isInSamePlace = ({ box: one }: Snapshot, { box: other }: Snapshot): boolean =>
  !one || !other || overlap(one, other);

/** A list corrects the places of its rows as it measures them, and may draw them anew to do so. */
function hasMoved(old: Snapshot, { node, box }: Snapshot, alike: number): boolean {
  if (old.node === node && !old.hasRemoved) return true;
  return alike === 1 && Math.abs(old.box!.top - box!.top) < box!.pane.clientHeight;
}

/** The children with new content, by the unchanged child that they follow. */
function othersAfter(children: Snapshot[], unchanged: Set<Snapshot>): Map<Snapshot | null, Snapshot[]> {
  const others = new Map<Snapshot | null, Snapshot[]>();
  let last: Snapshot | null = null;
  for (const child of children) {
    if (unchanged.has(child)) last = child;
    else if (child.content) append(others, last, child);
  }
  return others;
}

/** As content does for its placeholder, the next slide for the last, and a list's wrapper for itself a step before. */
function takesPlaceOf(old: Snapshot, { node, box }: Snapshot): boolean {
  return old.box && box ? overlap(old.box, box) : old.node === node;
}

/** For each child, how far up the next unchanged one has moved, as it does in a feed that drops its first rows. */
function liftsOf(children: Snapshot[], same: Map<Snapshot, Snapshot>): number[] {
  let lift = 0;
  const lifts = children.toReversed().map((child) => {
    const now = same.get(child)?.box;
    if (child.box && now) lift = Math.max(0, child.box.top - now.top);
    return lift;
  });
  return lifts.toReversed();
}

function wasScrolledAway({ node, box }: Snapshot, lift: number, siblings: Snapshot[]): boolean {
  if (!box) return false;
  const { scrollTop, clientHeight } = box.pane;
  // Rows go once they are out of view. What goes in view was a notice or a spinner.
  const middle = (box.top + box.bottom) / 2 - lift;
  if (middle > scrollTop && middle < scrollTop + clientHeight) return false;
  const wasPushedAside =
    node.isConnected && siblings.some((each) => each.content && each.box && overlap(box, each.box));
  return !wasPushedAside;
}

function overlap(one: Box, other: Box): boolean {
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return height > 1 && one.left <= other.right - 1 && other.left <= one.right - 1;
}
