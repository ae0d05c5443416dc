// The author and date that a page shows its readers.
import type { AnyNode } from 'domhandler';
import { datesIn, parseDate } from './dates.ts';
import type { Credit } from './declared.ts';
import { BY, nameIn } from './names.ts';
import { findSnippets, type Snippet } from './snippets.ts';

/** A byline lies within so many characters of the headline. */
const NEAR = { before: 150, after: 700 };

const AUTHOR = /author|byline|by-line|writer|username|user-name|poster|creator/i;
const NOT_A_NAME = /bio|desc|avatar|image|img|photo|title|role|job|position|label|date|time|social|count|categor|tag/i;
const PROFILE =
  /\/(?:authors?|u|users?|members?|profiles?|people|staff|contributors?|writers?)\/[^/?#]|\/(?:member|memberlist|profile)\.php\?|[?&]author=/;
const CONTROL = /\bbtn\b|button|account|log[-_]?in|sign[-_]?(?:in|up)|register/i;
const AFTER_BY = /(?:^|[^\p{L} ] ?|(?:written|posted|published) )by:? ?$|By:? ?$/u;
/** As in "3 min read · By Ann Lee", and in the link to an author's other posts. */
const BY_WITHIN = /(?<=[|•·–—] ?|\d{4},? |\b(?:posts|articles|stories) )by /i;
const LABEL = /(?:[Ww]ritten [Bb]y|About [Tt]he author|\bAuthor):? ?$/;
const AUTHOR_PAGE = /\/authors?\/[^/?#]/;
const OTHER_ROLE = /(?:reviewed|edited|checked|photos?|powered|sponsored|sort(?:ed)?|filter|shop) by:? ?$/i;
const DATED = /date|publish|posted|time|byline|meta/i;
const CHANGED = /updat|modif|\bedit(?:ed)?\b|\breview|revis|join|regist|member since|expire|deadline/i;
const PUBLISHED = /\b(?:published|posted|written|created|asked)(?: on| at| date)?:? ?$/i;

interface Clue {
  value: string;
  /** `said`: the page says what it is. `marked`: its markup suggests it. `likely`: it only looks like one. */
  strength: 'said' | 'marked' | 'likely';
}

const isCapitalized = (name: string): boolean =>
  name.split(' ').every((word) => /^[^\p{Ll}]|^(?:and|de|del|van|von|der|da|di|la|the)$/u.test(word));

function authorIn({ element: { name: tag, attribs }, names, text: line, lead }: Snippet): Clue | undefined {
  const text = line.slice(Math.max(0, line.search(BY_WITHIN)));
  const href = attribs['href']?.slice(0, 200) ?? '';
  const isProfile = tag === 'a' && PROFILE.test(href);
  const isNamed = AUTHOR.test(names) && !NOT_A_NAME.test(names);
  const isLabelled = LABEL.test(lead) || /^written by/i.test(text);
  if (!isProfile && !isNamed && !isLabelled && !AFTER_BY.test(lead) && !BY.test(text)) return undefined;
  const value = nameIn(text);
  if (value === undefined || tag === 'button' || CONTROL.test(`${names} ${href}`) || OTHER_ROLE.test(lead))
    return undefined;
  const isFullName = value.includes(' ') && isCapitalized(value);
  const isAuthorLink = AUTHOR_PAGE.test(href) || attribs['rel'] === 'author';
  if (isFullName && (isLabelled || isAuthorLink || (isNamed && /author|byline/i.test(names))))
    return { value, strength: 'said' };
  if (isProfile || (isNamed && (isFullName || !value.includes(' ')))) return { value, strength: 'marked' };
  return isFullName ? { value, strength: 'likely' } : undefined;
}

function dateIn({ element: { name, attribs }, names, text, lead }: Snippet): Clue | undefined {
  const [shown] = /\d{4}/.test(text) ? datesIn(text) : [];
  const isDated = name === 'time' || name.endsWith('-time') || DATED.test(names);
  const value = (isDated ? parseDate(attribs['datetime'] ?? attribs['title'] ?? '') : undefined) ?? shown?.date;
  if (value === undefined) return undefined;
  const before = (lead + text.slice(0, shown?.index ?? 0)).slice(-25);
  if (PUBLISHED.test(before)) return { value, strength: 'said' };
  if (CHANGED.test(before)) return undefined;
  if (/published|pubdate/i.test(names)) return { value, strength: 'said' };
  return !CHANGED.test(names) && (isDated || text.length < 60) ? { value, strength: 'likely' } : undefined;
}

/** A date may be given once with its time and once without. */
const soleValue = (clues: Clue[]): string | undefined =>
  new Set(clues.map(({ value }) => value.replace(/(?<=\d)T.*/, ''))).size === 1 ? clues[0]!.value : undefined;

export function readByline(nodes: AnyNode[], title: string): Credit {
  const { snippets, headline } = findSnippets(nodes, title);
  const isNear = ({ start }: Snippet): boolean =>
    headline !== undefined &&
    (start < headline.start
      ? start >= headline.start - NEAR.before
      : start >= headline.end && start <= headline.end + NEAR.after);

  /** Far from the headline, it counts only if the page says what it is, and says so of no other. */
  function best(read: (snippet: Snippet) => Clue | undefined): string | undefined {
    const near = snippets.filter(isNear).flatMap((snippet) => read(snippet) ?? []);
    const clue = near.find(({ strength }) => strength !== 'likely') ?? near[0];
    if (clue) return clue.value;
    const said = snippets.flatMap((snippet) => read(snippet) ?? []).filter(({ strength }) => strength === 'said');
    return soleValue(said);
  }
  /** A page with no headline may still begin with its date. A list begins with several. */
  function dateAtTop(): string | undefined {
    const clues = snippets.filter(({ start }) => start <= NEAR.after).flatMap((snippet) => dateIn(snippet) ?? []);
    return soleValue(clues);
  }
  return { author: best(authorIn), published: best(dateIn) ?? (headline ? undefined : dateAtTop()) };
}
