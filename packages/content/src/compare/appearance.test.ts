import { expect, test } from 'vitest';
import { parseTree } from '../tree/parse.ts';
import { appearanceOf } from './appearance.ts';

const PROSE =
  '<p>The ferry crosses the sound in all weathers, and carries cars, bicycles and the morning post.</p>'.repeat(8);
const look = (html: string) => appearanceOf(parseTree(html, false).document, 'http://site.localhost/page', {});
const inside = (part: string) => `<title>Ferry</title><main><h1>Ferry</h1>${PROSE}<div>${part}</div></main>`;
const around = (part: string) => `${inside('')}${part}`;

/** `{a|b}` is `a` in the first version, and `b` in the second. */
function differs(html: string): boolean {
  const [one, other] = ['$1', '$2'].map((side) => look(html.replace(/\{(.*?)\|(.*?)\}/g, side)).hash);
  return one !== other;
}

test.each([
  inside('<a href="/terms-{1|2}.pdf">Terms</a>'),
  inside('<a href="/watch?v={dQw4w9WgXcQ|x7Gh2kLp0aZ}">Film</a>'),
  inside('<a href="/topic?t={12|13}">Topic</a>'),
  inside('<a href="/item?id={9f86d081|a665a459}">Item</a>'),
  inside('<img src="/badge.png" alt="{In stock|Sold out}">'),
  inside('<img src="/{in-stock|sold-out}.png">'),
  inside('<button>{Buy|Sold out}</button>'),
  inside('<p {hidden|}>Sold out</p>'),
  inside('<p style="{display:none|}">Sold out</p>'),
  inside('<button {|disabled}>Buy</button>'),
  inside('<table><tr><td>Parking<td><i class="icon-{check|cross}"></i></table>'),
  inside('<table><tr><td>{1|12}<td>{23|3}</table>'),
  inside('Leaves at {10:00|10:30}'),
  inside('Winning time: {2:03:11|2:03:12}'),
  inside('Due on {3|4} May 2027'),
  inside('Ships in {3|5} days'),
  inside('Built {200|300} years ago'),
  around('<aside><a href="/">{Open|Closed for winter}</a></aside>'),
  around('<aside><nav><a href=/>Home</a></nav><p><a href="/buy">{In stock|Sold out}</a></aside>'),
  around('<aside><ul><li><a href="/visit">Open 9:00–{17|18}:00</a></ul></aside>'),
  around('<aside>{£40|£45} online</aside>'),
  around('<aside>Book online {10|20}% cheaper</aside>'),
  around('<header>The {10|11}:30 boat does not call here</header>'),
  around('<header>Cancelled today: {10|11}:30</header>'),
  around('<aside>Now {£40|£45}</aside>'),
  around('<aside><a href="/buy">Buy for {£40|£45}</a></aside>'),
  around('<aside><a href="/fares-{1|2}.pdf">Fares</a></aside>'),
  around('<aside><img src="/a.png" alt="{In stock|Sold out}"></aside>'),
  around('<aside><p>{3|4} May 2027</aside>'),
  around('<aside><p>{19:00|19:30}</aside>'),
  around('<div class=banner><a href=/news>{Open|Closed} today</a></div>'),
  around('<header>No sailings on {3|4} May 2027</header>'),
  around('<footer>Open 9:00–{17|18}:00 · Served at 10:02:11</footer>'),
  around('<footer>Closes at {17|18}:00</footer>'),
  around('<footer>Call 01632 {960001|960002}</footer>'),
  `<title>{Ferry|Bus}</title>${PROSE}`,
])('a reader notices difference %#', (html) => expect(differs(html), html.replace(PROSE, '')).toBe(true));

test.each([
  inside('40{ |&nbsp;}pounds for a cross{|&shy;}ing'),
  inside('<span class="{a|b}">Fares</span><input type=hidden value={1|2}><script>{1|2}</script>'),
  inside('Posted {just now|an hour ago}'),
  inside('Posted {59 mins ago|1 hour, 5 minutes ago}'),
  inside('Posted {23h ago|yesterday}'),
  inside('<b>ann</b><time>{3|4} hours ago</time><a href=/reply>Reply</a>'),
  inside('{vor einer Stunde|vor 2 Tagen}, {il y a 3 heures|il y a 1 jour}, {hace 1 hora|hace 2 horas}'),
  inside('{2 часа|5 часов} назад, 发布于{3小时|1天}前, {3時間|1日}前, {3시간|1일} 전'),
  inside('<a href="/cart;jsessionid={A1|B2}?item=1&csrf_token={a|b}&utm_source={a|b}&_={1|2}">Cart</a>'),
  inside('<a href="/fares.pdf?v={1700000000|1700000099}">Fares</a><img src="/a.png?v={1|2}">'),
  inside('<a href="/cdn-cgi/l/email-protection#{10715072|20416042}">Write</a>'),
  inside('<footer>Served at {10:02:11|10:07:45}</footer>'),
  around('<footer>{Sat, 2 Jan 2027 23:59|Sun, 3 Jan 2027 00:04} · © {2026|2027}</footer>'),
  around('<footer>Took {0.02|0.31} seconds. Visitors: {1,204|1,377}. Request {9f86d081|a665a459}</footer>'),
  around('<header>{Saturday, 2|Sunday, 3} January 2027</header>'),
  around('<aside><h2>Popular</h2><ul><li><a href="/{a|b}">{Tides|Storms}</a></ul></aside>'),
  around('<aside><p><a href="/{a|b}">{Tides|Storms}</a><p><a href=/c>Gulls</a></aside>'),
  around('<nav><a href="/{a|b}">{Tides|Storms}</a></nav>'),
  around('<footer>{12|14} online</footer><header>The local time here is 10:{02|07}</header>'),
  around('<div class="ad">{Buy boots|Buy hats}</div>'),
  `<h1>Ferry</h1>${PROSE}<p>Page generated at {10:02:11|10:07:45}</p>`,
])('a reader does not notice difference %#', (html) => expect(differs(html), html.replace(PROSE, '')).toBe(false));

test.each([
  ['Page not found | Harbour', '<p>Try the search.</p>', true],
  ['Harbour', '<h1>Oops! That page can’t be found.</h1>', true],
  ['Harbour', '<h1>404</h1>', true],
  ['Fehler 404 – Seite nicht gefunden', '', true],
  ['How to mend a 404', '<p>Check the link.</p>', false],
  ['404 Not Found - HTTP', PROSE, false],
  ['Route 404', '<h1>Route 404</h1>', false],
  ['Missing walker not found', '<p>The search goes on.</p>', false],
])('"%s" with %s reads as not found', (title, body, isNotFound) => {
  expect(look(`<title>${title}</title><nav><a href=/>Home</a></nav><main>${body}</main>`).isNotFound).toBe(isNotFound);
});
