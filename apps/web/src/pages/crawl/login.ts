import type { CrawlReport, LoginStatus } from '@crawlfleet/client';
import { html, type Content, type Html } from '../html.ts';
import { action, card, crawlPath, muted, outsideLink, withInlineCode } from '../parts.ts';
import type { FormFields } from '../refusal.ts';

/** Before the name of a field of the site's form, which could be that of one of ours. */
const PREFIX = 'field.';

export function typedLoginValues(fields: FormFields): Map<string, string> {
  const typed = Object.entries(fields).filter(([name, value]) => name.startsWith(PREFIX) && value !== '');
  return new Map(typed.map(([name, value]) => [name.slice(PREFIX.length), value]));
}

function correctionForm(name: string, { fields }: LoginStatus): Html {
  // Any of them may be the password.
  const inputs = fields.map(
    (field) =>
      html`<label
        >${field} <input type="password" name="${PREFIX}${field}" placeholder="Unchanged" autocomplete="new-password"
      /></label>`,
  );
  return html`<form id="login" class="row" method="post" action="${crawlPath(name, '/login')}">
    ${inputs}<button class="primary">Sign in</button>
  </form>`;
}

function waysOn({ name, reason }: CrawlReport, login: LoginStatus | null): Content {
  const settings = html`<a href="${crawlPath(name, '/settings')}">Settings</a>`;
  if (!login) return muted(html`Give it a fresh cookie or header in ${settings}, and then resume it.`);
  const question = 'Send the same values again? A site may lock the account after a third wrong password.';
  return html`${correctionForm(name, login)}
  ${muted(html`An empty field keeps its value. The sign-in page and the fields' names are in ${settings}.`)}
  ${reason === 'signedOut' && action(name, 'retry-login', 'Try the same values again', {}, question)}`;
}

/** For a crawl that has `--login`, or whose cookie or header has stopped working. */
export function loginCard(report: CrawlReport, login: LoginStatus | null): Content {
  const causes = new Set(report.setAside.filter(({ code }) => code === 'signed_out').map(({ sentence }) => sentence));
  if (causes.size > 0) {
    return card(
      'Signed out',
      [...causes].map((cause) => html`<p class="alarm">${withInlineCode(cause)}</p>`),
      report.state !== 'cancelled' && waysOn(report, login),
    );
  }
  if (!login) return null;
  const words = login.isSignedIn ? 'The crawl signed in at' : 'The crawl has no session yet. It signs in at';
  return card('Signing in', html`<p>${words} ${outsideLink(login.url, login.url)}.</p>`);
}
