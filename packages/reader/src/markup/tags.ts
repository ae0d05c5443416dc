// Tag names are recognised by walking a trie as their bytes go by, so a tag costs no string.
// A tag's id is its node in the trie.

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(' '));

export const VOID_ELEMENTS = setOf(
  'area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr',
);

/** HTML 13.2.6.5: these start tags end SVG and MathML content. */
export const BREAKOUT_ELEMENTS = setOf(
  'b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta ' +
    'nobr ol p pre ruby s small span strong strike sub sup table tt u ul var',
);

const NOTABLE_ELEMENTS = setOf(
  'a area base body frame html iframe img link math meta noembed noframes plaintext script style svg template textarea ' +
    'title xmp',
);

/** Others whose end tag may close an `<svg>` that was left open inside them. */
const CONTAINERS = setOf(
  'article aside button details figure footer header label main nav noscript section summary td th tr',
);

export const UNKNOWN_TAG = 0;
export const TRIE_ROOT = 1;

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz123456';
const WIDTH = ALPHABET.length + 1;
const COLUMNS = Uint8Array.from({ length: 256 }, (_, byte) => {
  return ALPHABET.indexOf(String.fromCharCode(byte).toLowerCase()) + 1;
});

const known = [...VOID_ELEMENTS, ...BREAKOUT_ELEMENTS, ...NOTABLE_ELEMENTS, ...CONTAINERS];
const prefixes = known.flatMap((name) => Array.from(name, (_, index) => name.slice(0, index + 1)));

/** By id. */
export const TAG_NAMES: readonly string[] = ['', '', ...new Set(prefixes)];

export const ANCHOR = TAG_NAMES.indexOf('a');

/** By id: 1 for a tag that bears on titles, links or how the bytes after it are read. */
export const IS_NOTABLE = Uint8Array.from(TAG_NAMES, (name) => Number(NOTABLE_ELEMENTS.has(name)));

const EDGES = new Uint16Array(TAG_NAMES.length * WIDTH);
TAG_NAMES.forEach((name, id) => {
  if (!name) return;
  const parent = name.length === 1 ? TRIE_ROOT : TAG_NAMES.indexOf(name.slice(0, -1));
  EDGES[parent * WIDTH + COLUMNS[name.charCodeAt(name.length - 1)]!] = id;
});

export const stepTrie = (id: number, byte: number): number => EDGES[id * WIDTH + COLUMNS[byte]!]!;
