// Scores how much some bytes look like mojibake when decoded in a charset. One point is about one misplaced byte.
import { decode } from '../decode.ts';
import { foreignLetters } from './alphabets.ts';
import { rarity, type WritingSystem } from './tiers.ts';

type Rule = [points: number, pattern: RegExp];

const BROKEN = /[\ufffd\x80-\x9f\ue000-\uf8ff]/g;

const ALPHABETIC: Rule[] = [
  [3, BROKEN],
  // Symbols that prose seldom has.
  [0.7, /[¤¦¨¬¯¸±¶÷¹³¼¾ˆˇ˘˙˛˜˝†‡‰∂-≥⌠-▓]/g],
  // Different symbols side by side.
  [0.7, /([¡-¿×÷ƒ•‹›€™\u2200-\u25ff])(?!\1)(?=[¡-¿×÷ƒ•‹›€™\u2200-\u25ff])/g],
  // Another script inside a Latin word, or one letter of it after a Latin word.
  [1.5, /[Ά-๛](?:(?<=[A-Za-zÀ-ɏ].)|(?=[A-Za-zÀ-ɏ]))/g],
  [0.5, /[Ά-๛](?<=[a-z] .)(?= [a-z])/g],
  // A symbol inside a word, or touching it on the wrong side, as in `©a` or `a£`.
  [1.5, /(?![\0-\x7f\xa0\xad´·‘’–—…\u200c-\u200f])[^\p{L}\p{M}](?<=\p{L}.)(?=\p{L})/gu],
  [0.7, /[¢-©¬®-±¶¹²³¼-¾™›‰†‡](?=\p{L})|[¡£¥§©±¶¹³¼-¿‚„‹](?<=\p{L}.)|[ªºµ](?<=\p{L}{2}.)|[ªº](?=\p{L})/gu],
];

const CASED: Rule[] = [
  // A capital after a small letter, or a small letter after two capitals.
  [1.5, /[^\0-\x7f](?:(?<=\p{Ll}\p{Lu})|(?<=\p{Ll})(?=\p{Lu}))/gu],
  [0.7, /[^\0-\x7fß](?:(?<=\p{Lu}{2}\p{Ll})|(?<=\p{Lu}{2})(?=\p{Ll}))/gu],
  // KOI8 and windows-1251 swap the cases, so capitals count a little against a reading.
  [0.15, /[^\0-\x7f](?<=\p{Lu}{2})/gu],
];

const SCRIPTS: [letters: RegExp, rules: Rule[]][] = [
  [
    /[À-ɏ]/,
    [
      ...CASED,
      // Three accented letters in a row, or a word of nothing else.
      [1, /[À-ɏ](?<=[À-ɏ]{3})/g],
      [0.7, /(?<![a-zÀ-ɏ])[À-ɏ]{2,}(?![a-zÀ-ɏ])/gi],
      // Icelandic has no ð at a word's start and no þ at its end; Turkish in windows-1252 has.
      [1, /(?<![a-zÀ-ɏ])ð|þ(?![aeiouyjrváéíóúýæö])/gi],
    ],
  ],
  [
    /[Ѐ-ӿ]/,
    [
      ...CASED,
      // ъ, ь and ы follow a consonant, й does not, and long runs of consonants or vowels are rare.
      [1.5, /(?<![б-джзк-нп-тф-щ])[ъыь]|(?<=[б-джзк-нп-тф-щ])й(?!о)/gi],
      [1, /[б-джзк-нп-тф-щ]{5}|[аеиоуыэюя]{4}/gi],
    ],
  ],
  [
    /[Ά-ώ]/,
    [
      ...CASED,
      // Final sigma ends a word, and a word of some length has exactly one accent.
      [1.5, /ς(?=[Ά-ώ])|σ(?![Ά-ώ.'’])|[ά-ίό-ώ][α-ω]*[ά-ίό-ώ]|[ΐΰϊϋ](?<![αεουάέό].)/g],
      [1, /(?<![Ά-ώ])[α-ω]{6,}(?![Ά-ώ])/g],
    ],
  ],
  // Final forms end a word, and points follow a letter.
  [
    /[\u05b0-\u05f4]/,
    [[1.5, /[ךםןףץ](?=[א-ת])|[כמנצ](?<=[א-ת]{3})(?![\u05b0-\u05f4'.\n])|(?<![\u05b0-\u05f4])[\u05b0-\u05c7]|[װ-ײ׀׃]/g]],
  ],
  [/[ء-ے]/, [[1.5, /[ةى](?=[ء-ي])|(?<![ء-ے])[\u064b-\u0652ةىئؤ]/g]]],
  [
    /[ก-๛]/,
    [
      // A mark sits on a consonant, a leading vowel comes before one, and some signs are obsolete.
      [
        1.5,
        /(?<![ก-ฮ])[\u0e31\u0e34-\u0e3a\u0e47]|(?<![\u0e31\u0e34-\u0e39ก-ฮ])[\u0e48-\u0e4cะาำ](?<!าะ|[\u0e48-\u0e4b][ะาำ])|[เ-ไ](?![ก-ฮ\n])|[ฃฅฦ๏๚๛]|\u0e3a|\u0e4e/g,
      ],
      [0.3, /[ฆฌฎ-ฒฬฮฤฯ๐-๙]/g],
    ],
  ],
];

const DOUBLE_BYTE: Rule[] = [
  // Fewer points than in ALPHABETIC, since `rarity` counts these too.
  [1, BROKEN],
  // An accented letter and the letter after it, read as one character.
  [1, /(?<![^\0-\x7f])[\u3400-\ud7ff](?![^\0-\x7f])/g],
  [1, /[a-z][\u3400-\ud7ff](?![^\0-\x7f])|(?<![^\0-\x7f])[\u3400-\ud7ff][a-z]/g],
];
// Korean puts spaces between words; Chinese and Japanese do not.
const SPACED_IDEOGRAPHS: Rule = [1, /[一-鿿] (?=[一-鿿])/g];
const CHINESE = [...DOUBLE_BYTE, SPACED_IDEOGRAPHS];
const JAPANESE: Rule[] = [...CHINESE, [0.4, /[一-鿿](?<=[一-鿿]{5})/g]];
const KOREAN: Rule[] = [...DOUBLE_BYTE, [0.5, /[가-힣](?<=[가-힣]{8})|[가-힣][一-鿿]/g]];

const EAST_ASIAN: Record<string, [WritingSystem, Rule[]]> = {
  GBK: ['simplified', CHINESE],
  gb18030: ['simplified', CHINESE],
  Big5: ['traditional', CHINESE],
  Shift_JIS: ['japanese', JAPANESE],
  'EUC-JP': ['japanese', JAPANESE],
  'EUC-KR': ['korean', KOREAN],
};

export function isEastAsian(charset: string): boolean {
  return charset in EAST_ASIAN;
}

export function oddness(bytes: Uint8Array, charset: string): number {
  const text = decode(bytes, charset);
  const eastAsian = EAST_ASIAN[charset];
  if (eastAsian) return rarity(text, eastAsian[0]) + pointsOf(text, eastAsian[1]);
  const spelling = SCRIPTS.flatMap(([letters, rules]) => (letters.test(text) ? rules : []));
  return foreignLetters(text) + pointsOf(text, new Set([...ALPHABETIC, ...spelling]));
}

function pointsOf(text: string, rules: Iterable<Rule>): number {
  let sum = 0;
  for (const [points, pattern] of rules) sum += points * (text.match(pattern)?.length ?? 0);
  return sum;
}
