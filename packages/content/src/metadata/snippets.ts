// A page's short stretches of text, among which its byline is, and its headline.
import type { AnyNode, Element } from 'domhandler';
import { BLOCKS, isMarkedHidden, names, NOT_TEXT } from '../tree/elements.ts';
import { collapseSpace, walk } from '../write/walk.ts';

const MAX_LENGTH = 150;
const LEAD_LENGTH = 25;
/** An `h2` is a headline if the title repeats it, and it is more than a word or two. */
const MIN_TITLE_LENGTH = 15;

const SKIPPED = names('blockquote figcaption head nav pre select');
const NAMING = ['class', 'id', 'itemprop', 'rel', 'data-testid'];
/** What these hold is by someone else, unless they hold the headline too. */
const ELSEWHERE =
  /(?:^|[\s_-])(?:comments?|commentlist|related|recommended|recent|popular|trending|testimonials?|reviews?|sidebar|menu|caption|credit)(?:$|[\s_-])/i;

export interface Snippet {
  element: Element;
  /** Its class, id and the like. */
  names: string;
  text: string;
  /** The text just before it. */
  lead: string;
  /** Counted in characters of the page's text. */
  start: number;
  end: number;
}

/** `title` tells the headline from another `h1`, such as the site's name. Inner snippets come before outer ones. */
export function findSnippets(nodes: AnyNode[], title: string): { snippets: Snippet[]; headline: Snippet | undefined } {
  const snippets: Snippet[] = [];
  const headlines: Snippet[] = [];
  const isInTitle = ({ text }: Snippet): boolean => title.toLowerCase().includes(text.toLowerCase());
  let [tail, length, leftOut] = ['', 0, 0];
  function add(data: string): void {
    const text = tail.endsWith(' ') ? data.trimStart() : data;
    tail = (tail + text).slice(-2 * MAX_LENGTH);
    length += text.length;
  }
  walk(nodes, {
    text: (data) => add(collapseSpace(data)),
    enter(element) {
      const { name, attribs } = element;
      if (NOT_TEXT.has(name) || SKIPPED.has(name) || (name !== 'body' && isMarkedHidden(attribs))) return 'skip';
      const isApart = BLOCKS.has(name) || name === 'br' || name === 'time';
      if (isApart) add(' ');
      const start = length;
      const before = { snippets: snippets.length, headlines: headlines.length, leftOut };
      return () => {
        const size = length - start;
        const text = size > 0 ? tail.slice(-size).trim() : '';
        const lead = tail.slice(0, Math.max(0, tail.length - size)).slice(-LEAD_LENGTH);
        const named = NAMING.map((key) => attribs[key]?.slice(0, 200) ?? '').join(' ');
        const snippet = { element, names: named, text, lead, start, end: length };
        if (name === 'h1' ? text !== '' : name === 'h2' && text.length > MIN_TITLE_LENGTH && isInTitle(snippet)) {
          headlines.push(snippet);
        } else if (headlines.length === before.headlines && (name === 'aside' || ELSEWHERE.test(named))) {
          snippets.length = before.snippets;
          if (text !== '') leftOut++;
        } else if (size <= MAX_LENGTH && leftOut === before.leftOut && (text !== '' || name === 'time')) {
          snippets.push(snippet);
        }
        if (isApart) add(' ');
      };
    },
  });
  const [longest] = headlines
    .filter((each) => each.element.name === 'h1' && isInTitle(each))
    .sort((one, other) => other.text.length - one.text.length);
  return { snippets, headline: longest ?? headlines.find(isInTitle) ?? headlines[0] };
}
