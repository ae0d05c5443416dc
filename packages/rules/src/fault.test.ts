import { DEFAULT_SETTINGS } from '@crawlfleet/model';
import { expect, test } from 'vitest';
import { diagnose, sendsCredentials, symptomOfFailure, symptomOfResponse } from './fault.ts';

const SITE = 'http://site.test';
const [SERVED, GONE] = [{ is: 'served' }, { is: 'answered' }];
const DOWN = { is: 'down', problem: { code: 'http_502', message: '' }, isSilent: false };
const [LOGIN, HOME] = ['/login', '/'].map((path) => ({ is: 'turnedAway', place: SITE + path }));

/** `probes` gives each remembered path its symptom, and `anonymous` what it has without credentials. */
function faultOf(probes, symptom, { revisit = false, anonymous = {}, suspects = 1 } = {}) {
  const urls = Object.keys(probes).map((path) => SITE + path);
  const steps = diagnose(
    urls,
    Array.from({ length: suspects }, (_, index) => ({ url: `${SITE}/suspect${index}`, symptom, revisit })),
  );
  let [step, requests] = [steps.next(), 0];
  for (; !step.done; requests++) {
    const path = step.value.url.slice(SITE.length);
    step = steps.next((step.value.isAnonymous && anonymous[path]) || probes[path]);
  }
  return [step.value.fault, requests];
}

test.each([
  ['a probe that answers', { '/': SERVED, '/a': DOWN }, DOWN, ['page', 1]],
  ['a probe within the broken section', { '/a': DOWN, '/b': SERVED }, DOWN, ['page', 2]],
  ['a probe that was removed', { '/a': GONE }, DOWN, ['page', 1]],
  ['probes that all fail', { '/': DOWN, '/a': DOWN }, DOWN, ['site', 2]],
  ['a page that was never open to the crawl', { '/': SERVED, '/a': SERVED }, LOGIN, ['page', 2]],
  ['a public home page', { '/': SERVED, '/a': LOGIN }, LOGIN, ['session', 3]],
  ['a page that moved', { '/': SERVED, '/a': SERVED }, HOME, ['page', 1]],
  ['pages that all lead home', { '/': SERVED, '/a': HOME }, HOME, ['session', 1]],
])('finds whose fault it is with %s', (_, probes, symptom, expected) => {
  expect(faultOf(probes, symptom)).toEqual(expected);
});

test('a good row gives way to a request to sign in only if a page that needs the session is still served', () => {
  expect(faultOf({ '/a': SERVED }, LOGIN, { revisit: true })[0]).toBe('session');
  expect(faultOf({ '/a': SERVED }, LOGIN, { revisit: true, anonymous: { '/a': LOGIN } })[0]).toBe('page');
});

test('a sign-in page of any name is known by the pages that are sent to it, unless they have moved for good', () => {
  const gate = { is: 'turnedAway', place: `${SITE}/anmelden` };
  expect(faultOf({ '/': SERVED }, gate, { revisit: true, suspects: 2 })[0]).toBe('session');
  expect(faultOf({ '/': SERVED, '/a': gate }, gate, { suspects: 2 })[0]).toBe('session');
  expect(faultOf({ '/': SERVED, '/a': SERVED }, gate, { suspects: 2 })[0]).toBe('page');
  const moved = symptomOfResponse(`${SITE}/a`, { answer: { status: 301, location: `${SITE}/docs/auth` } }, true);
  expect(faultOf({ '/': SERVED }, moved, { revisit: true, suspects: 2 })[0]).toBe('page');
});

test.each([
  [401, null, true, 'turnedAway'],
  [401, null, false, 'answered'],
  [302, `${SITE}/login?next=/a`, true, 'turnedAway'],
  [302, `${SITE}/login`, false, 'answered'],
  [301, 'https://www.site.test/a/', true, 'answered'],
  [304, null, true, 'served'],
])('reads a %d to %s, with credentials %s, as %s', (status, location, hasCredentials, is) => {
  expect(symptomOfResponse(`${SITE}/a`, { answer: { status, location } }, hasCredentials).is).toBe(is);
});

test.each([
  ['unreachable', 'connection_refused', 'down'],
  ['permanent', 'dns_not_found', 'down'],
  ['refused', 'private_address', 'unclear'],
])('reads a failure that is %s (%s) as %s', (kind, code, is) => {
  expect(symptomOfFailure({ kind, code, message: '' }).is).toBe(is);
});

test('counts only the credentials that a host is sent', () => {
  const sends = (settings, seedOrigins = [SITE]) => sendsCredentials({ ...DEFAULT_SETTINGS, ...settings }, seedOrigins);
  expect([sends({ header: ['X-Api-Key: 1'] }), sends({}, ['http://me:pw@site.test/'])]).toEqual([true, true]);
  expect([sends({ header: ['Accept-Language: de'] }), sends({ cookie: ['a=1'] }, [])]).toEqual([false, false]);
});
