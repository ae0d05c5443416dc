// A site's "not found" page that is served with status 200.
const SAYINGS = [
  "(?:(?:the|this|that) )?(?:requested )?(?:(?:page|file|article|product|post|item|content|document|url) )?(?:(?:that )?you(?: a|')re looking for |you (?:were looking for|requested) )?(?:(?:was |is )?not found|(?:could ?n[o']t|can ?(?:no|')t) be found|does ?n[o']t exist|no longer exists)",
  "(?:we )?(?:could ?n[o']t|can ?(?:no|')t) (?:seem to )?find (?:that|this|the|your) page(?: you.{0,20} looking for)?",
  '(?:this )?page (?:is )?(?:missing|unavailable|not available|no longer available)|no such page|nothing (?:was )?found',
  '(?:die |diese )?(?:seite )?(?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?',
  "(?:cette |la )?page (?:est )?(?:introuvable|non trouvée|n'existe (?:pas|plus))",
  'p[aá]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)',
  'nie znaleziono strony|strona nie (?:istnieje|została znaleziona)|stránka nenalezena|sidan (?:hittades inte|kunde inte hittas)',
  'страница не найдена|сторінку не знайдено|sayfa bulunamadı|halaman tidak ditemukan',
  '(?:お探しの)?ページ[がは]見つかりません(?:でした)?|页面(?:不存在|未找到)|找不到(?:页面|網頁)|페이지를 찾을 수 없습니다',
];
const CODE = '(?:(?:http |error |fehler |erreur |erro |errore |ошибка )?404(?: error)?)';
const SORRY = '(?:(?:wh?oops|oops|sorry|uh oh|error) )*';
const NOT_FOUND = new RegExp(`^${SORRY}(?:${CODE}|(?:${CODE} )?(?:${SAYINGS.join('|')})(?: ${CODE})?)$`, 'u');

/** An error page has a sentence or two. An article about such errors has more. */
const MAX_LENGTH = 600;

/** All of a title's part must say so: "How to mend a 404" does not. */
function saysNotFound(heading: string): boolean {
  return heading
    .toLowerCase()
    .replaceAll('’', "'")
    .split(/ [-–—·»] |[|.!。]|: /)
    .some((part) => NOT_FOUND.test(part.replace(/[^\p{L}\p{N}']+/gu, ' ').trim()));
}

/** `lines` are the text of the page's content, without its links. */
export function isNotFoundPage(title: string, lines: string[]): boolean {
  return lines.join('').length <= MAX_LENGTH && [title.slice(0, MAX_LENGTH), ...lines.slice(0, 1)].some(saysNotFound);
}
