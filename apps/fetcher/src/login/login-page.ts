// The requests of one sign-in. None of them is stored.
import { loadDocuments, type FormRequest } from '@crawlfleet/content';
import { CrawlfleetError, headerValues, type Capture, type Settings, type View } from '@crawlfleet/model';
import { Body } from '@crawlfleet/reader';
import { classifyResponse, isLoginPage, isSignInPage, symptomOfFailure } from '@crawlfleet/rules';
import type { Failed, HostRequest, HostSession, SendResult } from '@crawlfleet/session';
import { hostOf, sharesCredentials } from '@crawlfleet/url';

const { fillLoginForm, hasLoginForm, offersSignOut, PageDocument } = await loadDocuments();

/** The tree is built on the fetcher's own thread. */
const MAX_PAGE_BYTES = 2 << 20;
const MAX_REDIRECTS = 10;
const PASSWORD_INPUT = /type\s*=\s*["']?password/i;
const PAGE = { kind: 'page', revisit: false } as const;
const USE_COOKIES = 'Sign in with a browser, and give its cookies with --cookie-file.';

export type FilledForm = FormRequest & { password: string };

/** Signing in cannot go on. It is for `later`, or the `site` is away, or the user must mend the `login`. */
export class LoginHalt extends Error {
  readonly fault: 'later' | 'site' | 'login';

  constructor(fault: LoginHalt['fault'], message = '') {
    super(message);
    this.fault = fault;
  }
}

/** For messages. A query may hold a token. */
const shown = (url: string): string => url.replace(/[?#;].*/, '');

function haltOf({ failure }: Failed): LoginHalt {
  if (failure.kind === 'aborted') return new LoginHalt('later');
  const advice = failure.code === 'robots_disallowed' ? '. On a site that you run, --ignore-robots lifts that.' : '';
  return new LoginHalt(symptomOfFailure(failure).is === 'down' ? 'site' : 'login', failure.message + advice);
}

export class LoginPage {
  readonly url: string;
  readonly #session: HostSession;
  readonly #settings: Settings;
  readonly #values: Record<string, string>;

  constructor(url: string, session: HostSession, settings: Settings) {
    this.url = url;
    this.#session = session;
    this.#settings = settings;
    const pairs = settings.loginField.map((field) => [field.split('=', 1)[0]!, field.slice(field.indexOf('=') + 1)]);
    this.#values = Object.fromEntries(pairs) as Record<string, string>;
  }

  /** Throws unless the site gives an answer that says something of the page. */
  async get(url: string, isAnonymous = false): Promise<Capture> {
    return this.#answerOf(await this.#send({ url, isAnonymous }));
  }

  async fill(mayClearCookies = true): Promise<FilledForm> {
    const page = await this.#follow(await this.get(this.url));
    const form = this.#filled(page);
    if (form) return form;
    if (!mayClearCookies || this.#session.cookies.isEmpty) throw new LoginHalt('login', this.#whyNoForm(page));
    // A site may show its form only to those who have no session.
    this.#session.cookies.clear();
    return this.fill(false);
  }

  #filled(page: Capture): FilledForm | null {
    let form: FilledForm | null;
    try {
      form = fillLoginForm(this.#documentOf(page), this.#values);
    } catch (error) {
      throw error instanceof CrawlfleetError ? new LoginHalt('login', error.message) : error;
    }
    if (form?.method === 'GET')
      throw new LoginHalt('login', `Its form is sent by GET, which would put the password in a URL. ${USE_COOKIES}`);
    if (form) this.#checkTarget(form.url);
    return form;
  }

  #checkTarget(url: string): void {
    const target = new URL(url);
    if (sharesCredentials(new URL(this.url), target)) return;
    throw new LoginHalt('login', `It would send the password to ${target.origin}, which --login does not name.`);
  }

  #whyNoForm(page: Capture): string {
    const location = locationOf(page);
    if (location) return `It redirects to ${shown(location)}, on another host. ${USE_COOKIES}`;
    if (page.status >= 400) return `It answered ${page.status}.`;
    const where = page.url === this.url ? 'It' : `It leads to ${shown(page.url)}, which`;
    return `${where} has no form with a password field. ${USE_COOKIES}`;
  }

  /** `unsent` means that the password never left. Any answer counts, since a 429 may be how a site refuses it. */
  async post({ url, method, headers, body }: FilledForm): Promise<{ capture: Capture } | { unsent: LoginHalt }> {
    for (let hops = 0; hops < MAX_REDIRECTS; hops++) {
      const result = await this.#send({ url, fromPage: { method, headers: Object.entries(headers), body } });
      if ('failure' in result && !result.failure.wasSent) return { unsent: haltOf(result) };
      const capture = this.#answerOf(result);
      const location = capture.status === 307 || capture.status === 308 ? locationOf(capture) : null;
      if (!location) return { capture };
      this.#checkTarget(location);
      url = location;
    }
    throw new LoginHalt('login', `It redirects more than ${MAX_REDIRECTS} times.`);
  }

  /** The page that a submitted form leads to. It may still be a redirect, which is not to be followed. */
  landing(answer: Capture, { password }: FilledForm): Promise<Capture> {
    const holdsPassword = (url: string): boolean => [...new URL(url).searchParams.values()].includes(password);
    return this.#follow(answer, (url) => !holdsPassword(url) && this.#session.mayProbe(url));
  }

  async #follow(capture: Capture, mayGet = (_url: string): boolean => true): Promise<Capture> {
    for (let hops = 0; hops < MAX_REDIRECTS; hops++) {
      const url = locationOf(capture);
      if (!url || hostOf(url) !== hostOf(this.url) || !mayGet(url)) return capture;
      capture = await this.get(url);
    }
    throw new LoginHalt('login', `It redirects more than ${MAX_REDIRECTS} times.`);
  }

  /** By a 401, by a redirect to a sign-in page, or by showing the form in place of the page. */
  asksToSignIn(capture: Capture): boolean {
    const location = locationOf(capture);
    if (location) return this.#isSignInRedirect(capture, location);
    if (capture.status === 401) return true;
    const document = this.#documentOf(capture);
    if (!document.body.isPage || !PASSWORD_INPUT.test(document.body.text)) return false;
    return hasLoginForm(document, Object.keys(this.#values)) && !offersSignOut(document);
  }

  #isSignInRedirect({ status, url }: Capture, location: string): boolean {
    if (isLoginPage(location, this.url)) return true;
    return status !== 301 && status !== 308 && isSignInPage(shown(location)) && !isSignInPage(shown(url));
  }

  /** All that tells how a page treats a visitor. */
  viewOf(capture: Capture): View {
    if (capture.status >= 300 || this.asksToSignIn(capture)) return 'withheld';
    const document = this.#documentOf(capture);
    return document.body.isPage && offersSignOut(document) ? 'offersSignOut' : 'served';
  }

  #documentOf(capture: Capture): ReturnType<typeof PageDocument.unconverted> {
    const start = { ...capture, body: capture.body.subarray(0, MAX_PAGE_BYTES) };
    return PageDocument.unconverted(new Body(start, { ...this.#settings, maxSize: MAX_PAGE_BYTES }));
  }

  #send(request: Pick<HostRequest, 'url' | 'isAnonymous' | 'fromPage'>): Promise<SendResult> {
    return this.#session.sendPastSlice({ ...request, maxSize: MAX_PAGE_BYTES, wantsBody: () => true });
  }

  #answerOf(result: SendResult): Capture {
    if ('failure' in result) throw haltOf(result);
    const { state, problem, isTransient } = classifyResponse(PAGE, this.#settings, result.capture, false);
    if (isTransient || state === 'blocked') throw new LoginHalt(isTransient ? 'site' : 'login', problem?.message);
    return result.capture;
  }
}

/** As the server wrote it, since the normal form may drop a parameter that a sign-in needs. */
export function locationOf({ status, headers, url }: Capture): string | null {
  const [header] = status >= 300 && status < 400 ? headerValues(headers, 'location') : [];
  const target = header === undefined ? null : URL.parse(header, url);
  if (!target || !/^https?:$/.test(target.protocol)) return null;
  return target.origin + target.pathname + target.search;
}
