// Whether a link's `#fragment` is dead, or only could not be checked.
import { unescape } from 'node:querystring';
import { findsFragment, looseName, type Anchors, type FragmentLink } from '@crawlfleet/reader';
import type { Verdict } from './verdict.ts';

const DOUBTS = {
  notStored: "The target's bytes are not stored.",
  notHtml: 'The target is not HTML.',
  truncated: 'The target was not read whole.',
  movesOn: 'The target redirects by a refresh or a script.',
  notRendered: "The target's scripts may make this id. A crawl with --render always runs them.",
  scripted: 'A script seems to handle this link.',
};

/** What a page offers to links, or why that is not known. */
export type Target = Anchors | keyof typeof DOUBTS;
export type FragmentJudge = (link: FragmentLink) => Omit<Verdict, 'status'> | undefined;

const doubt = (why: keyof typeof DOUBTS): ReturnType<FragmentJudge> => ({
  kind: 'not-checked',
  error: `fragment_not_checked: ${DOUBTS[why]}`,
});

/** The judge gives undefined for a link that works. */
export function judgeOf(target: Target): FragmentJudge {
  if (typeof target === 'string') return () => doubt(target);
  const { truncated, scripts } = target;
  const [names, mayAdd] = [new Set(target.names), new Set(scripts?.mayAdd)];
  return ({ fragment, isButton }) => {
    if (findsFragment(names, fragment)) return undefined;
    if (truncated) return doubt('truncated');
    // As in `#tab=2`, which holds an app's state.
    if (isButton || (scripts && fragment.includes('='))) return doubt('scripted');
    if (scripts?.mayAddAny || mayAdd.has(looseName(unescape(fragment)))) return doubt('notRendered');
    return {
      kind: 'broken',
      error: 'missing_fragment: The page has no element with this id, and no <a> of this name.',
    };
  };
}
