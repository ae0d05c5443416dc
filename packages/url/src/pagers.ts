// Sites put `rel=nofollow` on actions such as "Add to cart", but also on the links to a list's further pages.

// Without spaces and punctuation.
const TURNS = [
  '(?:goto|show|load|view|see)?(?:the)?(?:next|prev(?:ious)?|older|newer|earlier|later|first|last|more|forward)\\d*' +
    '(?:pages?|posts|entries|results|items|products|articles|stories|comments)?',
  '(?:weiter|zurück|nächste|vorherige|letzte|mehr)(?:seite|laden|anzeigen)?|volgende|vorige|nästa|neste|næste|seuraava',
  '(?:page|p[áa]gina)?(?:suivante?|précédente?|siguiente|anterior|seguinte|successiv[ao]|precedente)|próxim[ao]|avanti',
  'następna|dalej|další|következő|sonraki|далее|дальше|впер[её]д|следующая|назад|далі',
  '[下上]一?[页頁]|[末尾][页頁]|[次前](?:へ|のページ)?|다음|이전|التالي',
].join('|');
const NUMBERED = '(?:(?:goto)?page|seite|p[áa]gina|страница|第)?\\p{Nd}+[页頁]?';
const LABEL = new RegExp(`^(?:${TURNS}|${NUMBERED})$`, 'iu');
const ARROWS = /^\s*[<>«»‹›←→⟨⟩❮❯▶►◀◄….|]+\s*$/;

const POSITION =
  /^(?:p|pg|pn|(?:[\w-]*[_-]|cur(?:rent)?)?paged?(?:[_-]?(?:n[or]|num(?:ber)?|index))?|pagina|seite|offset|(?:limit)?start|skip|from)=\d+$/i;
/** A rating's stars and a count of votes are numbers too, and "Next" may submit a step. */
const ACTION =
  /^(?:add(?:to\w+)?|buy|cart|basket|checkout|qty|quantity|wishlist|compare|(?:up|down|un)?vote|poll|answer|rate|rating|stars?|score|(?:un|dis)?like|fav(?:ou?rite)?|flag|report|(?:un)?(?:subscribe|follow|watch|lock)|edit|delete|del|remove|move|mark|set|toggle|save|submit|confirm|cancel|reply(?:tocom)?|quote|(?:wp)?nonce|csrf|sesskey)$/;

/** Whether the text of a link is a page's number, an arrow, or "Next" or the like. */
export function isPagerLabel(text: string): boolean {
  return ARROWS.test(text) || (!/^\s*[+−-]\s*\d/.test(text) && LABEL.test(text.replace(/[^\p{L}\p{N}]+/gu, '')));
}

const wordsOf = ({ pathname, search }: URL): string[] =>
  (pathname + search)
    .replace(/%[\dA-F]{2}|(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

/** Whether a link leads to another page of a list. Without a pager's label, it may change nothing but the position. */
export function turnsPage(link: URL, page: URL, hasPagerLabel: boolean): boolean {
  if (hasPagerLabel) return !wordsOf(link).some((word) => ACTION.test(word) && !wordsOf(page).includes(word));
  if (link.pathname !== page.pathname) return false;
  const own = new Set(page.search.slice(1).split('&'));
  const changed = link.search
    .slice(1)
    .split('&')
    .filter((pair) => !own.has(pair));
  return changed.length === 1 && POSITION.test(changed[0]!);
}
