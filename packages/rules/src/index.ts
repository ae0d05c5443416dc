export { admissionRules, type Admission, type LeftOut, type UrlCandidate } from './admission.ts';
export { areOneSite, mayBeAlias, originsOf, pickSamples, standsIn, type Answer, type Sample } from './aliases.ts';
export { classifyFailure, isOverloaded, waitingRoomMs, withRetryAfter, type FetchFailure } from './attempt.ts';
export { budgetChange, exhaustedLimit, isFree, reservesBudget, withinAllowance } from './budget.ts';
export { hasNews, NEWS } from './change.ts';
export { depthAs, depthsOfUrl, linkKindOf, storedDepths, withPath, type Depths } from './depths.ts';
export { pathsThrough, setLinks, type Discovery, type StoredLinks } from './discoveries.ts';
export { fateOf, type Fate, type Result } from './fate.ts';
export {
  asksToSignIn,
  diagnose,
  isSignInPage,
  sendsCredentials,
  symptomOfFailure,
  symptomOfResponse,
  type Probe,
  type Suspect,
  type Symptom,
  type Verdict,
} from './fault.ts';
export {
  afterAnswerTo,
  afterVerdict,
  isRunTooLong,
  needsProbe,
  reasonOf,
  stateWhileAway,
  withFailure,
  withoutProbeUrl,
  withServedPage,
  type AwayHosts,
} from './health.ts';
export { BEYOND_ANY_DEPTH, LANE, laneAfterRepricing, placeOf, retryLane } from './lanes.ts';
export { isLoginPage, loginStateOf, MAX_LOGIN_ATTEMPTS, signsInAt } from './login.ts';
export { hostRejectionOf, Origin, type Rejection } from './origin.ts';
export {
  afterAnswer,
  connectionsFor,
  delayAfterLoss,
  delayFor,
  faster,
  hostLimitAt,
  LEASE_MARGIN_MS,
  MAX_CRAWL_DELAY_MS,
  MAX_RETRY_AFTER_MS,
  NEW_PACE,
  SLICE_MS,
  slower,
  type Pace,
} from './pacing.ts';
export { isCutInRendering, type KnownUrl, type Page } from './page.ts';
export { messageFor, responseTo, symptomFor } from './plugin-requests.ts';
export { isIdle, limitOnRequests, limitReached, type Progress } from './progress.ts';
export { mayReadAhead, NARROW, type FreshPages, type ReadAhead } from './reading-ahead.ts';
export { readWithOf } from './reading.ts';
export { loopVerdict, predatesCookie, REDIRECT_LOOP, redirectProblem, type Loop } from './redirects.ts';
export { ReorderedLists } from './reordered-lists.ts';
export { classifyResponse, isAccepted, wantsBody, type ResponseClass } from './response.ts';
export { DELIBERATE_BLOCKS, keepsRowUntilRetried, retryOf, type Retry } from './retries.ts';
export { redirectWaitOf, retryAfterOf } from './retry-after.ts';
export {
  canStandFor,
  isRevisit,
  storedResponseOf,
  validatorsFor,
  type LastVisit,
  type StoredResponse,
  type Validators,
} from './revisits.ts';
export { signOutRejection } from './sign-out.ts';
export { SOFT_404 } from './soft-404.ts';
export { trapOf } from './traps.ts';
export { webhookDelayOf, type FailedDelivery } from './webhook-retries.ts';
