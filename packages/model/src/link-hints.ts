/**
 * What a link's markup says against following it. An ordinary link has no hint.
 * - `sign_out`: its text is "Sign out", or the like.
 * - `action`: it has `rel=nofollow` and a query, and leads to the page's own host, but is no pager's. So sites mark "Edit".
 * - `nofollow`: any other link with `rel=nofollow`.
 */
export type LinkHint = 'sign_out' | 'action' | 'nofollow';

// One ordinary link outweighs `rel=nofollow` on the others. But a URL that signs out does so under any text.
const PRECEDENCE = ['sign_out', null, 'action', 'nofollow'] as const;

/** The hint for a URL that two links lead to. */
export function combineHints(one: LinkHint | null, other: LinkHint | null): LinkHint | null {
  return one === other || PRECEDENCE.indexOf(one) < PRECEDENCE.indexOf(other) ? one : other;
}

/** Notes one more link to `target`, in a map that leaves ordinary targets out. */
export function noteHint(hints: Map<string, LinkHint>, target: string, hint: LinkHint | null, isFirst: boolean): void {
  if (hint === null && hints.size === 0) return;
  const combined = isFirst ? hint : combineHints(hints.get(target) ?? null, hint);
  if (combined === null) hints.delete(target);
  else hints.set(target, combined);
}
