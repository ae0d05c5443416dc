import type { BatchUrl, Stall } from '@crawlfleet/frontier';
import { KINDS, type Health, type Settings, type Trouble } from '@crawlfleet/model';
import {
  afterAnswerTo,
  afterVerdict,
  asksToSignIn,
  classifyResponse,
  diagnose,
  isRunTooLong,
  LANE,
  needsProbe,
  reasonOf,
  sendsCredentials,
  symptomOfFailure,
  symptomOfResponse,
  withFailure,
  withoutProbeUrl,
  withServedPage,
  type Origin,
  type Probe,
  type Retry,
  type Suspect,
  type Symptom,
  type Verdict,
} from '@crawlfleet/rules';
import type { HostSession } from '@crawlfleet/session';
import { originOf } from '@crawlfleet/url';
import type { Lease } from './lease.ts';

/** A batch ends when so many of its URLs have asked it to sign in. */
const MAX_SIGN_IN_REQUESTS = 3;
const MAX_DETOUR_HOPS = 3;

interface Held extends Suspect {
  id: number;
  settle(): void;
}

/** For one visit, holds back the outcomes that may not be their pages' fault until a probe has shown whose it is. */
export class FaultFinder {
  readonly hasCredentials: boolean;
  /** The URLs that stay queued with their attempts unspent. */
  readonly spared = new Map<number, Retry>();
  readonly #lease: Lease;
  readonly #settings: Settings;
  readonly #session: HostSession;
  readonly #held = new Map<Origin, Held[]>();

  constructor(lease: Lease, session: HostSession) {
    this.#lease = lease;
    this.#settings = lease.settings;
    this.#session = session;
    this.hasCredentials = sendsCredentials(lease.settings, lease.batch.seedOrigins);
  }

  /** Whether the origin's URLs may be requested. If a probe is due, it goes first. */
  async isWell(origin: Origin): Promise<boolean> {
    const last = this.#lease.batch.urls
      .filter(({ attempts }) => attempts >= this.#settings.retries)
      .map(({ id }) => id);
    const isDue = (): boolean => needsProbe(origin.health, this.#session.now(), last);
    if (isDue()) await this.#examine(origin);
    return !origin.health.trouble && !isDue();
  }

  /** `before` is the origin's health when the request began. `isLast` means that `settle` would give the URL its row. */
  observe(url: BatchUrl, before: Health, symptom: Symptom, isLast: boolean, settle: () => void): void {
    const { id, attempts, revisit } = url;
    const origin = this.#session.originOf(url.url);
    if (symptom.is === 'served' || symptom.is === 'answered') {
      origin.health = afterAnswerTo(origin.health, before.failures);
      if (symptom.is === 'served' && url.kind === 'page')
        origin.health = withServedPage(origin.health, url.url, this.hasCredentials);
    }
    if (isLast && origin.health.cleared?.includes(id)) {
      origin.health = { ...origin.health, cleared: origin.health.cleared.filter((each) => each !== id) };
      return settle();
    }
    if (symptom.is === 'down') origin.health = withFailure(origin.health, { id, attempts, isLast });
    const isHeld = symptom.is === 'down' ? isLast : symptom.is === 'turnedAway' && KINDS[url.kind].isStored;
    const held = this.#held.get(origin) ?? [];
    if (isHeld) this.#held.set(origin, [...held, { id, url: url.url, symptom, revisit, settle }]);
    else settle();
    const signInRequests = [...held, { symptom }].filter((each) => asksToSignIn(each.symptom)).length;
    if (isRunTooLong(origin.health) || signInRequests >= MAX_SIGN_IN_REQUESTS) this.#session.gate.close();
  }

  /** After the batch's last request. */
  async finish(origins: Origin[]): Promise<void> {
    for (const origin of origins) {
      const { failures } = origin.health;
      const isOpen = ({ id, symptom }: Held): boolean =>
        symptom.is !== 'down' || failures.some((failure) => failure.id === id);
      const held = this.#held.get(origin) ?? [];
      // A later answer has shown that the site was there.
      for (const each of held) if (!isOpen(each)) each.settle();
      const suspects = held.filter(isOpen);
      if (suspects.length > 0 || isRunTooLong(origin.health)) await this.#examine(origin, suspects);
    }
  }

  /**
   * Set if the batch met trouble, and the host has nothing better to do. Where another of the host's origins may have,
   * the troubled URLs go behind its work.
   */
  stall(urls: BatchUrl[]): Stall | undefined {
    const { batch } = this.#lease;
    const troubled = urls.flatMap((url) => {
      const { trouble } = this.#session.originOf(url.url).health;
      return trouble ? { url, trouble } : [];
    });
    const trouble = (troubled.find((each) => each.trouble.code === 'signed_out') ?? troubled[0])?.trouble;
    if (!trouble) return undefined;
    const names = new Set([...Object.keys(batch.origins), ...batch.seedOrigins, ...this.#session.origins.keys()]);
    const isWholeHost = [...names].every(
      (name) => name.includes('@') || (this.#session.origins.get(name)?.state ?? batch.origins[name])?.health.trouble,
    );
    return { reason: reasonOf(trouble), awayMs: trouble.awayMs, probeAt: trouble.probeAt, isWholeHost };
  }

  /** Puts a URL of an origin that is in trouble off until the next probe. */
  postpone({ id, attempts, url }: BatchUrl): void {
    const { trouble } = this.#session.originOf(url).health;
    if (trouble) this.#spare({ id, attempts: this.spared.get(id)?.attempts ?? attempts }, trouble, trouble.probeAt);
  }

  #spare({ id, attempts }: { id: number; attempts: number }, { code, message }: Trouble, dueAt: number): void {
    this.spared.set(id, { urlId: id, attempts, dueAt, lane: LANE.retry, error: `${code}: ${message}` });
  }

  /** Without a verdict the suspects stay queued as they are, and the next batch begins with the probe. */
  async #examine(origin: Origin, suspects: Held[] = []): Promise<void> {
    const { failures, trouble: earlier } = origin.health;
    let verdict = await this.#diagnose(origin, suspects);
    if (!verdict) return;
    const now = this.#session.now();
    if (verdict.fault === 'site' && !origin.hasAnswered) {
      if (verdict.isSilent) origin.recordSilence(verdict.problem, now);
      verdict = { fault: 'page' };
    }
    origin.health = afterVerdict(origin.health, origin.name, verdict, this.#settings, now);
    const { trouble, cleared = [] } = origin.health;
    if (trouble) return failures.forEach((failure) => this.#spare(failure, trouble, now));
    if (earlier) origin.expireRobots();
    for (const suspect of suspects) suspect.settle();
    const unsettled = failures.filter(({ id, isLast }) => isLast && !suspects.some((suspect) => suspect.id === id));
    if (unsettled.length > 0)
      origin.health = { ...origin.health, cleared: [...cleared, ...unsettled.map(({ id }) => id)] };
  }

  async #diagnose(origin: Origin, suspects: Suspect[]): Promise<Verdict | null> {
    const steps = diagnose(this.#probeUrlsOf(origin), suspects);
    let step = steps.next();
    let down: Verdict | null = null;
    while (!step.done) {
      const symptom = await this.#probe(origin, step.value);
      // It may have asked, by Retry-After, for no further probe.
      if (!symptom) return down;
      down = symptom.is === 'down' ? { ...symptom, fault: 'site' } : null;
      step = steps.next(symptom);
    }
    return step.value;
  }

  /** robots.txt stands in where no page has answered. A site that is away gets one request at a time, for each in turn. */
  #probeUrlsOf(origin: Origin): string[] {
    const { probeUrls, latestUrl, trouble, probes = 0 } = origin.health;
    const urls = [...new Set([...probeUrls, ...(latestUrl ? [latestUrl] : [])])].filter((url) =>
      this.#session.mayProbe(url),
    );
    if (urls.length === 0) return [`${origin.name}/robots.txt`];
    if (trouble?.code !== 'site_away') return urls;
    origin.health = { ...origin.health, probes: probes + 1 };
    return urls.splice(probes % urls.length, 1);
  }

  async #probe(origin: Origin, { url, isAnonymous }: Probe): Promise<Symptom | null> {
    const first = await this.#ask(url, isAnonymous);
    const { symptom } = first;
    let { location } = first;
    // A site may renew a session by a detour, which leads back to the page.
    for (let hops = 0; symptom?.is === 'turnedAway' && !isAnonymous && hops < MAX_DETOUR_HOPS; hops++) {
      if (!location || originOf(location) !== origin.name || origin.rejectionOf(location)) break;
      const next = await this.#ask(location);
      if (location === url) return next.symptom;
      location = next.location;
    }
    if (symptom?.is === 'answered' && !isAnonymous) origin.health = withoutProbeUrl(origin.health, url);
    return symptom;
  }

  /** The symptom is null if the request could not be made now. */
  async #ask(url: string, isAnonymous?: boolean): Promise<{ symptom: Symptom | null; location?: string | null }> {
    const result = await this.#session.probe(url, isAnonymous);
    if ('failure' in result)
      return { symptom: result.failure.kind === 'aborted' ? null : symptomOfFailure(result.failure) };
    const response = classifyResponse({ kind: 'page', revisit: false }, this.#settings, result.capture, false);
    const symptom = symptomOfResponse(url, response, this.hasCredentials && !url.endsWith('/robots.txt'));
    return { symptom, location: response.answer?.location };
  }
}
