import hongKong from 'opencc-js/dict/HKVariants';
import toTraditional from 'opencc-js/dict/STCharacters';
import toSimplified from 'opencc-js/dict/TSCharacters';
import taiwan from 'opencc-js/dict/TWVariants';

const pairsOf = (entries: string): string[][] => entries.split('|').map((entry) => entry.split(' '));

let variants: Map<string, Set<string>> | undefined;

/**
 * A character, then its simplified or traditional forms. Two traditional characters that merely share a simplified
 * one stay apart: 发 finds 發 (send) and 髮 (hair), but 髮 does not find 發.
 */
export function hanVariants(character: string): string[] {
  if (!/\p{sc=Han}/u.test(character)) return [character];
  variants ??= readVariants();
  return [...(variants.get(character) ?? [character])];
}

function readVariants(): Map<string, Set<string>> {
  const table = new Map<string, Set<string>>();
  const link = (one: string, other: string): void => {
    table.set(one, (table.get(one) ?? new Set([one])).add(other));
    table.set(other, (table.get(other) ?? new Set([other])).add(one));
  };
  const simplified = new Map<string, string>();
  for (const [from = '', to = ''] of pairsOf(toTraditional)) link(from, to);
  for (const [from = '', to = ''] of pairsOf(toSimplified)) {
    link(from, to);
    simplified.set(from, to);
  }
  // The tables above use OpenCC's own traditional forms: 里 leads to 裏, while Taiwan writes 裡.
  for (const [standard = '', regional = ''] of [...pairsOf(taiwan), ...pairsOf(hongKong)]) {
    link(standard, regional);
    link(simplified.get(standard) ?? standard, regional);
  }
  return table;
}
