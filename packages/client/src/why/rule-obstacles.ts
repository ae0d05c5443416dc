import type { Settings } from '@crawlfleet/model';
import { admissionRules, type LeftOut, type UrlCandidate } from '@crawlfleet/rules';
import { originOf, urlFilter } from '@crawlfleet/url';
import { leftOutMessage } from './messages.ts';
import { ADD_SEED, type Obstacle, type Remedy } from './remedy.ts';

interface Trial {
  settings: Settings;
  candidate: UrlCandidate;
  inScope: boolean;
}

/** Every rule that leaves a URL out. Admission names only the first, so it is asked again without each that it names. */
export function ruleObstacles(start: Trial, depth: number): Obstacle[] {
  const rules: LeftOut[] = [];
  // Under --check-links, a URL outside the scope would pass as an external link.
  let trial: Trial | undefined = { ...start, settings: { ...start.settings, checkLinks: false } };
  while (trial) {
    const { leftOut } = admissionRules(trial.settings)(trial.candidate, trial.inScope);
    if (leftOut === null || rules.includes(leftOut)) break;
    rules.push(leftOut);
    trial = without(leftOut, trial);
  }
  const { settings, candidate } = start;
  const remedies = rules.map((rule) => remedyFor(rule, candidate, depth, settings));
  return rules.map((rule, index) => {
    // A seed has depth 0, so the limit can stay.
    const remedy = rule === 'max_depth' && remedies.some((each) => each?.addsSeed) ? ADD_SEED : remedies[index];
    return {
      code: rule,
      message: leftOutMessage(rule, candidate.url, depth, settings),
      remedies: remedy ? [remedy] : [],
    };
  });
}

function without(rule: LeftOut, trial: Trial): Trial | undefined {
  const set = (changed: Partial<Settings>): Trial => ({ ...trial, settings: { ...trial.settings, ...changed } });
  switch (rule) {
    case 'out_of_scope':
      return { ...trial, inScope: true };
    case 'assets_off':
      return set({ assets: true });
    case 'excluded':
      return set({ exclude: [] });
    case 'not_included':
      return set({ include: [] });
    case 'repeating_path':
    case 'repeating_query':
      return {
        ...set({ include: [], exclude: [] }),
        candidate: { ...trial.candidate, url: `${originOf(trial.candidate.url)}/` },
      };
    case 'sign_out_link':
    case 'action_link':
    case 'nofollow_link':
      return set({ skipLinks: 'none' });
    default:
      return undefined;
  }
}

/** Lets the one page in. A seed alone would bring its whole site. */
function allowAlone({ url, depths }: UrlCandidate, { allowUrl }: Settings): Remedy {
  const remedy: Remedy = { does: 'let this one page into the scope', settings: { allowUrl: [...allowUrl, url] } };
  // No link leads to the target of an external link's redirect as to a page.
  return depths.page === undefined ? { ...remedy, addsSeed: true } : remedy;
}

function remedyFor(rule: LeftOut, candidate: UrlCandidate, depth: number, settings: Settings): Remedy | undefined {
  switch (rule) {
    case 'out_of_scope':
      return allowAlone(candidate, settings);
    case 'excluded':
      return {
        does: 'drop each --exclude that matches it',
        settings: { exclude: settings.exclude.filter((pattern) => !urlFilter(pattern)(candidate.url)) },
      };
    case 'max_depth':
      return { does: `raise --max-depth to ${depth}`, settings: { maxDepth: depth } };
    case 'assets_off':
      return { does: 'turn --assets on', settings: { assets: true } };
    case 'nested_too_deep':
    case 'strip_param':
      return undefined;
    default:
      return ADD_SEED;
  }
}
