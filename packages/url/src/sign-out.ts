// Sign-out links are known by a whole segment, parameter or label, so that an article about signing out is not one.

const VERB = '(?:log|sign)[-_]?(?:out|off)|end[-_]?session|abmelden|ausloggen|deconnexion|uitloggen|cerrar[-_]?sesion';
const OWNER = '(?:user|customer|member|account|admin|auth|saml|sso|wp|my|do)[-_]?';
const MENTION = new RegExp(VERB, 'i');
/** Such as `sign_out`, `logout.php`, `user.logout` and `Special:UserLogout`. */
const NAME = new RegExp(
  `^(?:special:|users?\\.)?(?:${OWNER})?(?:${VERB})(?:\\.(?:php\\d?|as[ph]x?|jspa?|jsf|cgi|pl|cfm|do|action|[sx]?html?))?$`,
  'i',
);
/** Parameters whose value is what a page is about, as in `?q=logout`. */
const SUBJECT = /^(?:[qsk]|query|search\w*|keywords?|term|tags?|label|topic|category|article|slug|title|id)$/i;
/** Yet these name a route, as in Drupal's `?q=user/logout` and MediaWiki's `?title=Special:UserLogout`. */
const ROUTE = /^(?:\/?users?\/|special:)/i;

export function isSignOutUrl(normalUrl: string): boolean {
  if (!MENTION.test(normalUrl)) return false;
  const { pathname, searchParams, hash } = new URL(normalUrl);
  const path = pathname.replaceAll('%3A', ':') + hash.replace(/^#!?/, '/').replace(/\?.*/, '');
  return hasSignOutSegment(path) || [...searchParams].some(isSignOutParameter);
}

function hasSignOutSegment(path: string): boolean {
  return path.split(/[/;]/).some((segment) => NAME.test(segment));
}

function isSignOutParameter([name, value]: [string, string]): boolean {
  if (hasSignOutSegment(name)) return !/^(?:0|false|no)$/i.test(value);
  return hasSignOutSegment(value) && (!SUBJECT.test(name) || ROUTE.test(value));
}

// Without spaces and hyphens.
const LABELS = [
  '(?:log|sign)(?:me)?(?:out|off)(?:now|here|everywhere)?|endsession',
  'abmelden|ausloggen|uitloggen|afmelden|loggaut|loggut|logud|kirjauduulos',
  'd[ée]connexion|(?:se|me)d[ée]connecter|cerrarsesi[óo]n|salir|sair|terminarsessão|esci|disconnetti',
  'wyloguj(?:się)?|odhlásit(?:se)?|kijelentkezés|çıkış(?:yap)?|выйти|выход|вийти',
  '退出(?:登[录錄陆])?|安全退出|登出|注销|註銷|ログアウト|サインアウト|로그아웃|تسجيلالخروج|đăngxuất',
].join('|');
/** An icon font's name for its icon may come first, and the user's name last. */
const LABEL = new RegExp(`^\\P{L}*(?:logout|exit_to_app)?(?:${LABELS})(?:[(\\[（].*|[^\\p{L}\\p{N}?？]*)$`, 'iu');

/** Whether the text of a link says "Sign out", and no more. */
export function isSignOutLabel(text: string): boolean {
  return LABEL.test(text.replace(/[\s-]+/g, ''));
}
