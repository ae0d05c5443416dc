// Each East Asian standard sorts its characters into a common tier and rarer ones. Text read in the wrong charset
// falls across all tiers alike.
import { decode } from '../decode.ts';

/** A range of double-byte codes, both ends included. */
type Block = [charset: string, first: number, last: number];

const GB2312_LEVEL_1: Block = ['GBK', 0xb0a1, 0xd7f9];
const GB2312_LEVEL_2: Block = ['GBK', 0xd8a1, 0xf7fe];
const BIG5_FREQUENT: Block = ['Big5', 0xa440, 0xc67e];
const JIS_LEVEL_1: Block = ['EUC-JP', 0xb0a1, 0xcfd3];
const JIS_HIRAGANA: Block = ['EUC-JP', 0xa4a1, 0xa4f3];
const JIS_KATAKANA: Block = ['EUC-JP', 0xa5a1, 0xa5f6];
const KS_HANGUL: Block = ['EUC-KR', 0xb0a1, 0xc8fe];

export type WritingSystem = 'simplified' | 'traditional' | 'japanese' | 'korean';

const COMMON = 0;
const SECONDARY = 1;
const RARE = 2;

const TIERS: Record<WritingSystem, { common: Block[]; secondary: Block[] }> = {
  // GBK also carries traditional text.
  simplified: { common: [GB2312_LEVEL_1, BIG5_FREQUENT], secondary: [GB2312_LEVEL_2] },
  traditional: { common: [BIG5_FREQUENT], secondary: [] },
  japanese: { common: [JIS_LEVEL_1, JIS_HIRAGANA, JIS_KATAKANA], secondary: [] },
  korean: { common: [KS_HANGUL], secondary: [JIS_LEVEL_1, BIG5_FREQUENT] },
};

const PUNCTUATION = '\u3000、。々〈〉《》「」『』【】〔〕〜・ー·–—―‘’“”•…‧※→○●◎■□▲△▼▽◆◇★☆℃°×−─│￥';
const FULL_WIDTH_ASCII = { first: 0xff01, last: 0xff5e };

const tables = new Map<WritingSystem, Uint8Array>();

/** Sums 0 for each common character, 1 for a secondary one and 2 for a rare one. */
export function rarity(text: string, writing: WritingSystem): number {
  let table = tables.get(writing);
  if (!table) tables.set(writing, (table = tableFor(writing)));
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum += table[text.charCodeAt(at)]!;
  return sum;
}

function tableFor(writing: WritingSystem): Uint8Array {
  const table = new Uint8Array(0x10000).fill(RARE);
  const place = (characters: string, tier: number): void => {
    for (let at = 0; at < characters.length; at++) table[characters.charCodeAt(at)] = tier;
  };
  const { common, secondary } = TIERS[writing];
  place(secondary.map(charactersOf).join(''), SECONDARY);
  place(common.map(charactersOf).join('') + PUNCTUATION, COMMON);
  return table.fill(COMMON, 0, 0x80).fill(COMMON, FULL_WIDTH_ASCII.first, FULL_WIDTH_ASCII.last + 1);
}

function charactersOf([charset, first, last]: Block): string {
  const bytes: number[] = [];
  for (let code = first; code <= last; code++) {
    const trail = code & 0xff;
    const isTrail = (trail >= 0xa1 && trail <= 0xfe) || (charset === 'Big5' && trail >= 0x40 && trail <= 0x7e);
    if (isTrail) bytes.push(code >> 8, trail);
  }
  return decode(Uint8Array.from(bytes), charset);
}
