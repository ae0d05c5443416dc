import { ABORTED } from '@crawlfleet/http';
import { isSafeMethod, type Capture, type LoginState } from '@crawlfleet/model';
import { afterVerdict, isLoginPage, loginStateOf, MAX_LOGIN_ATTEMPTS, type Origin } from '@crawlfleet/rules';
import type { HostRequest, HostSession, SendResult } from '@crawlfleet/session';
import pLimit from 'p-limit';
import type { Lease } from '../lease.ts';
import { locationOf, LoginHalt, LoginPage } from './login-page.ts';

const STAYS_QUEUED = { failure: ABORTED };
const MAX_WITNESS_CANDIDATES = 3;

/**
 * Keeps a visit signed in. A response that may be due to a lost session is given only once the session is shown to be
 * alive, by a witness: a page that is served differently without it.
 */
export class Login {
  readonly #lease: Lease;
  readonly #session: HostSession;
  readonly #page: LoginPage;
  readonly #origin: Origin;
  /** Checks and sign-ins take turns, and nothing else is sent meanwhile. */
  readonly #alone = pLimit(1);
  readonly #inFlight = new Set<Promise<unknown>>();
  #signIns = 0;
  /** How often the session was found alive. */
  #checks = 0;
  #isHalted = false;

  constructor(url: string, lease: Lease, session: HostSession) {
    this.#lease = lease;
    this.#session = session;
    this.#page = new LoginPage(url, session, lease.settings);
    this.#origin = session.originOf(url);
  }

  get #state(): LoginState {
    return loginStateOf(this.#origin.state.login, this.#lease.settings);
  }

  /** As `HostSession.send`. While the crawl cannot sign in, a request is aborted, so that its URL stays queued. */
  async send(request: HostRequest): Promise<SendResult> {
    const refusal = await this.#session.check(request.url);
    if (refusal) return refusal;
    for (;;) {
      const sent = await this.#inTurn(async () => {
        if (!this.#state.isSignedIn) return { result: await this.#signInAndSend(request) };
        const pending = this.#session.send(request);
        this.#inFlight.add(pending);
        return { pending, signIns: this.#signIns, checks: this.#checks };
      });
      if (!sent?.pending) return sent?.result ?? STAYS_QUEUED;
      const result = await sent.pending.finally(() => this.#inFlight.delete(sent.pending));
      if (!('capture' in result) || !this.#isSuspect(request, result.capture)) return result;
      const settled = await this.#inTurn(async () => {
        if (this.#signIns !== sent.signIns) return null;
        // A late answer could set the cookie of another session.
        await Promise.all(this.#inFlight);
        if (this.#checks !== sent.checks || (await this.#isAlive(result.capture))) return result;
        return this.#signInAndSend(request, this.#turnsAway(result.capture));
      });
      if (settled) return settled;
    }
  }

  /** Null if signing in has halted. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result | null> {
    return this.#alone(async () => {
      try {
        return this.#isHalted ? null : await work();
      } catch (error) {
        return this.#halt(error);
      }
    });
  }

  /**
   * A sign-in page may have any name, and some sites answer a stranger with 403. But a suspect may be sent again, and
   * a 302 or 303 is also the usual answer to a POST that was acted on.
   */
  #isSuspect({ fromPage }: HostRequest, capture: Capture): boolean {
    const statuses = isSafeMethod(fromPage?.method) ? [302, 303, 307, 403] : [307, 403];
    return statuses.includes(capture.status) || this.#page.asksToSignIn(capture);
  }

  /** The sign-in page itself may show its form to anyone. */
  #turnsAway(capture: Capture): boolean {
    return !isLoginPage(capture.url, this.#page.url) && this.#page.asksToSignIn(capture);
  }

  async #isAlive(suspect: Capture): Promise<boolean> {
    if (!this.#state.witness) return !this.#turnsAway(suspect);
    if (!(await this.#asksWitness())) return false;
    this.#checks += 1;
    this.#update({ attempts: 0 });
    return true;
  }

  async #asksWitness(): Promise<boolean> {
    const { witness } = this.#state;
    if (!witness || !this.#session.mayProbe(witness.url)) return false;
    try {
      return this.#page.viewOf(await this.#page.get(witness.url)) === witness.view;
    } catch (error) {
      // The page may be broken for good. The next sign-in finds another.
      if (error instanceof LoginHalt && error.fault !== 'later')
        this.#update({ witness: undefined, isSignedIn: false });
      throw error;
    }
  }

  /** The request goes first in the new session, so that even the shortest session gets somewhere. */
  async #signInAndSend(request: HostRequest, wasTurnedAway = false): Promise<SendResult> {
    const landed = await this.#signIn();
    const result = await this.#session.sendPastSlice(request);
    const answer = 'capture' in result ? result.capture : undefined;
    if (answer && this.#isSuspect(request, answer)) {
      await this.#vouchFor(answer, landed);
      return result;
    }
    const isServed = answer !== undefined && answer.status < 400;
    const fresh = isServed && !request.fromPage && !request.validators ? [...landed, answer] : landed;
    const isProven = await this.#prove(fresh).catch((error: unknown) => this.#halt(error));
    if (isProven || (isServed && wasTurnedAway)) await this.#forgetAttempts();
    return result;
  }

  /**
   * Returns if the first answer of a new session is its URL's own. That URL may have ended the session, as one that
   * signs out does, so a session in which the witness goes first is proof too.
   */
  async #vouchFor(answer: Capture, landed: Capture[]): Promise<void> {
    while (!(await this.#prove([], landed))) {
      if (!this.#state.witness && !this.#turnsAway(answer)) return;
      const advice = 'If that page is closed to this user, --exclude it.';
      this.#update({ refusal: `After the form was sent, ${answer.url} still asked to sign in. ${advice}` });
      landed = await this.#signIn();
    }
    await this.#forgetAttempts();
  }

  async #signIn(): Promise<Capture[]> {
    return (await this.#submit()) ?? this.#signIn();
  }

  /** Gives the page that the form redirected to, if any. Null if the site refused. */
  async #submit(): Promise<Capture[] | null> {
    // The session of other credentials must not pass for that of these.
    if (this.#origin.state.login?.digest !== this.#state.digest) this.#session.cookies.clear();
    const { attempts, refusal = 'No answer showed that it had worked.' } = this.#state;
    this.#update({ isSignedIn: false });
    if (attempts >= MAX_LOGIN_ATTEMPTS) {
      const advice = 'Give the right values, or `retry` the same ones.';
      throw new LoginHalt(
        'login',
        `${refusal} These values were sent ${attempts} times, and will not be sent again. ${advice}`,
      );
    }
    this.#signIns += 1;
    const form = await this.#page.fill();
    if (!(await this.#saveAttempts(attempts + 1))) throw new LoginHalt('later');
    this.#update({ attempts: attempts + 1, refusal: undefined });
    const posted = await this.#page.post(form);
    if ('unsent' in posted) {
      this.#update({ attempts });
      throw posted.unsent;
    }
    this.#update({ isSignedIn: posted.capture.status < 400 });
    const landing = await this.#page.landing(posted.capture, form);
    // A later page may be missing or closed, though the session is good.
    const isError = posted.capture.status >= 400;
    const isBack = !locationOf(landing) && this.#page.asksToSignIn(landing);
    if (!isError && !isBack) return landing === posted.capture ? [] : [landing];
    const how = isError ? `answered ${landing.status}` : 'asked to sign in again';
    const cause = `The site ${how} when the form was sent, so the user or the password may be wrong.`;
    this.#update({ refusal: cause, isSignedIn: false });
    return null;
  }

  /** Whether the new session is shown to work. `fresh` answers to GETs spare asking again, and `others` do not. */
  async #prove(fresh: Capture[], others: Capture[] = []): Promise<boolean> {
    const { witness } = this.#state;
    const known = fresh.find(({ url }) => url === witness?.url);
    if (known ? this.#page.viewOf(known) === witness?.view : await this.#asksWitness()) return true;
    const urls = [...[...fresh, ...others].map(({ url }) => url), ...this.#origin.health.probeUrls];
    const candidates = [...new Set(urls)].filter((url) => this.#session.mayProbe(url));
    for (const url of candidates.slice(0, MAX_WITNESS_CANDIDATES)) {
      const view = this.#page.viewOf(fresh.find((each) => each.url === url) ?? (await this.#page.get(url)));
      if (view === 'withheld' || this.#page.viewOf(await this.#page.get(url, true)) === view) continue;
      this.#update({ witness: { url, view } });
      return true;
    }
    return false;
  }

  #update(change: Partial<LoginState>): void {
    this.#origin.state.login = { ...this.#state, ...change };
  }

  /** Stores a count at once. The cookies are stored only by the release, so after a crash nobody is signed in. */
  #saveAttempts(attempts: number): Promise<boolean> {
    const { batch, tools } = this.#lease;
    const login = { ...this.#state, attempts, refusal: undefined, isSignedIn: false };
    return tools.saveLogin(batch.leaseId, this.#origin.name, { ...this.#origin.state, login });
  }

  async #forgetAttempts(): Promise<void> {
    this.#update({ attempts: 0 });
    await this.#saveAttempts(0);
  }

  /** Ends the batch. Its URLs wait as they do for a site that is away, or for fresh credentials. */
  #halt(error: unknown): null {
    if (!(error instanceof LoginHalt)) throw error;
    const { fault, message } = error;
    const [session, { batch, settings }] = [this.#session, this.#lease];
    this.#isHalted = true;
    session.gate.close();
    if (fault === 'later') return null;
    const problem = { code: 'signed_out', message: `Could not sign in at ${this.#page.url}. ${message}` };
    for (const origin of new Set(batch.urls.map(({ url }) => session.originOf(url)))) {
      const verdict =
        fault === 'site'
          ? ({ fault, problem, isSilent: false } as const)
          : ({ fault: 'session', place: null, message: problem.message } as const);
      origin.health = afterVerdict(origin.health, origin.name, verdict, settings, session.now());
    }
    return null;
  }
}
