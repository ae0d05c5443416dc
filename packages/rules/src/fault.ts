// Whose fault a failure is: the page's, the site's or the crawl's. Only the first is a page's outcome.
import type { Problem, Settings } from '@crawlfleet/model';
import type { FetchFailure } from './attempt.ts';
import type { ResponseClass } from './response.ts';

const SIGN_IN_PAGE = /\b(?:(?:log|sign)[-_]?(?:in|on)|sso|auth|authorize|sessions?\/new)\b/i;
const CREDENTIAL_HEADER = /^[^:]*(?:cookie|auth|token|key|session)[^:]*:/i;
/** These would be the same for any URL of the origin. */
const ORIGIN_CODE = /^(?:dns|tls|proxy)_/;

/**
 * What the end of one request says of its site.
 * - `served`: a 2xx or a 304. `answered`: another answer of a working server, such as a 404. `unclear`: nothing.
 * - `down`: no answer, or a 5xx.
 * - `turnedAway`: despite credentials, a 401 or a redirect to another `place`.
 */
export type Symptom =
  | { is: 'served' | 'answered' | 'unclear' }
  | { is: 'down'; problem: Problem; isSilent: boolean }
  | { is: 'turnedAway'; place: string | null; isPermanent?: true };

export const isSignInPage = (url: string): boolean => SIGN_IN_PAGE.test(url);

/** `seedOrigins` are those of one host, with the passwords that its seeds came with. */
export function sendsCredentials({ cookie, cookieFile, header, login }: Settings, seedOrigins: string[]): boolean {
  // On its own host, `--login` judges the session itself. Other seeds' hosts may share its cookies.
  if (login !== null && seedOrigins.length > 0) return new URL(seedOrigins[0]!).hostname !== new URL(login).hostname;
  if (cookieFile !== null || seedOrigins.some((origin) => origin.includes('@'))) return true;
  return seedOrigins.length > 0 && (cookie.length > 0 || header.some((line) => CREDENTIAL_HEADER.test(line)));
}

export function symptomOfFailure({ kind, code, message }: FetchFailure): Symptom {
  const isSilent = kind === 'unreachable' || (kind === 'permanent' && ORIGIN_CODE.test(code));
  return isSilent || kind === 'transient' ? { is: 'down', problem: { code, message }, isSilent } : { is: 'unclear' };
}

export function symptomOfResponse(url: string, response: ResponseClass, hasCredentials: boolean): Symptom {
  const { state, answer, problem, isTransient, followAt } = response;
  const status = answer?.status ?? 0;
  if (status >= 500 && isTransient && problem) return { is: 'down', problem, isSilent: false };
  if (state === 'blocked' || isTransient || status >= 500 || followAt !== undefined) return { is: 'unclear' };
  if (status < 300 || status === 304) return { is: 'served' };
  if (hasCredentials && status === 401) return { is: 'turnedAway', place: null };
  const location = hasCredentials ? answer?.location : null;
  return location && pathOf(location) !== pathOf(url)
    ? { is: 'turnedAway', place: placeOf(location), ...((status === 301 || status === 308) && { isPermanent: true }) }
    : { is: 'answered' };
}

/** A sign-in page's query differs with the page that it leads back to. */
const placeOf = (url: string): string => url.replace(/[?#;].*/, '');
const pathOf = (url: string): string => new URL(placeOf(url)).pathname.replace(/\/$/, '').toLowerCase();

/** Any other redirect is as likely to be that of a page which has moved. */
export function asksToSignIn(symptom: Symptom): boolean {
  return symptom.is === 'turnedAway' && !symptom.isPermanent && (symptom.place === null || isSignInPage(symptom.place));
}

export interface Observation {
  url: string;
  symptom: Symptom;
}

/** Whether another of these URLs is sent to the same place as this one. */
function sharesPlace({ url, symptom }: Observation, all: Observation[]): boolean {
  const place = symptom.is === 'turnedAway' ? symptom.place : undefined;
  return all.some((other) => other.url !== url && other.symptom.is === 'turnedAway' && other.symptom.place === place);
}

/** A sign-in page may have any name, but it is where several URLs are sent for the time being. */
function seemsSignedOut(one: Observation, all: Observation[]): boolean {
  const { symptom } = one;
  return asksToSignIn(symptom) || (symptom.is === 'turnedAway' && !symptom.isPermanent && sharesPlace(one, all));
}

/** A URL whose outcome waits until it is known whose fault that is. */
export interface Suspect extends Observation {
  /** It has a good row. */
  revisit: boolean;
}

export type Verdict =
  | { fault: 'page' }
  | { fault: 'site'; problem: Problem; isSilent: boolean }
  | { fault: 'session'; place: string | null; message?: string };

/** A request to make. `isAnonymous` leaves the credentials out, to learn whether the URL needs them. */
export interface Probe {
  url: string;
  isAnonymous?: boolean;
}

/** Yields the requests that it needs, and is given the symptom of each. `probeUrls` have answered before. */
export function* diagnose(probeUrls: string[], suspects: Suspect[]): Generator<Probe, Verdict, Symptom> {
  const isSignInAsked = suspects.some((suspect) => seemsSignedOut(suspect, suspects));
  const probes: Observation[] = [];
  for (const url of probeUrls) {
    // The page that others are sent to answers to anyone.
    if (suspects.some(({ symptom }) => symptom.is === 'turnedAway' && symptom.place === placeOf(url))) continue;
    const symptom = yield { url };
    // A public page says nothing of the session, so a request to sign in takes more than one good answer.
    if (symptom.is === 'served' && !isSignInAsked) return { fault: 'page' };
    probes.push({ url, symptom });
  }
  const served = probes.filter(({ symptom }) => symptom.is === 'served');
  const lost = lostSession(probes, suspects);
  if (lost) {
    for (const { url } of served) {
      const { is } = yield { url, isAnonymous: true };
      if (is === 'turnedAway' || is === 'answered') return { fault: 'page' };
    }
    return lost;
  }
  const down = probes.map(({ symptom }) => symptom).find((symptom) => symptom.is === 'down');
  return down && served.length === 0
    ? { fault: 'site', problem: down.problem, isSilent: down.isSilent }
    : { fault: 'page' };
}

/** A URL that was served before asks to sign in, or is sent to the same place as another. */
function lostSession(probes: Observation[], suspects: Suspect[]): Verdict | null {
  const all = [...probes, ...suspects];
  const isAnyServed = probes.some(({ symptom }) => symptom.is === 'served');
  const lost =
    [...probes, ...suspects.filter(({ revisit }) => revisit)].find((one) => seemsSignedOut(one, all)) ??
    probes.find((probe) => !isAnyServed && sharesPlace(probe, all));
  return lost?.symptom.is === 'turnedAway' ? { fault: 'session', place: lost.symptom.place } : null;
}
