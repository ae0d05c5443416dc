import { counted, ROLES, type Load, type Role } from '@crawlfleet/model';
import type { FailingHost } from '@crawlfleet/queries';

export interface FleetFacts {
  hasRunningCrawl: boolean;
  workers: { role: Role; load: Load; renderCapacity: number }[];
  /** Outcomes that wait for a parser. */
  backlog: number;
  /** Hosts that could be asked now, and that no fetcher has taken. */
  hostsReady: number;
  hostsLeased: number;
  hostsWaiting: number;
  /** Whether a response has been counted in the last ten seconds. */
  hasResponses: boolean;
  /** Set if most hosts wait because of errors. */
  failing?: FailingHost;
  /** Pages that wait for a browser, and their hosts that could be asked now. */
  awaitingRender: number;
  hostsReadyToRender: number;
  /** A crawl that has work, and whose plug-in no live parser has. */
  missingPlugin?: { crawl: string; plugin: string };
}

export type Stage = 'frontier' | 'fetchQueue' | 'fetchers' | 'parseQueue' | 'parsers' | 'browsers';

export interface Bottleneck {
  kind:
    | 'idle'
    | 'missing'
    | 'trouble'
    | 'database'
    | 'parsers'
    | 'browsers'
    | 'fetchers'
    | 'errors'
    | 'politeness'
    | 'none';
  /** Where in the flow it is, if it is in one place. */
  stage: Stage | null;
  /** The message for people. The field's name is part of the released JSON. */
  sentence: string;
  /** How many fetchers one parser keeps up with, by the measured times. Null until both have done some work. */
  fetchersPerParser: number | null;
}

const SATURATED = 0.8;
const LONG_BACKLOG = 1000;
const STAGE_OF: Record<Role, Stage> = { scheduler: 'fetchQueue', fetcher: 'fetchers', parser: 'parsers' };

/** Names what holds a fleet back, and what to add. */
export function findBottleneck(facts: FleetFacts): Bottleneck {
  const [fetcher, parser] = [meanLoad(facts, 'fetcher'), meanLoad(facts, 'parser')];
  const ratio = parser.rate / parser.busy / (fetcher.rate / fetcher.busy);
  const fetchersPerParser = ratio > 0 && Number.isFinite(ratio) ? Number(ratio.toPrecision(2)) : null;
  const [kind, stage, sentence] = diagnose(facts, fetcher, parser);
  return { kind, stage, sentence, fetchersPerParser };
}

type MeanLoad = Omit<Load, 'trouble'>;

function meanLoad({ workers }: FleetFacts, role: Role): MeanLoad {
  const loads = workers.filter((worker) => worker.role === role).map(({ load }) => load);
  const mean = (key: keyof MeanLoad): number => loads.reduce((total, load) => total + load[key] / loads.length, 0);
  return { rate: mean('rate'), busy: mean('busy'), committing: mean('committing') };
}

function diagnose(facts: FleetFacts, fetcher: MeanLoad, parser: MeanLoad): [Bottleneck['kind'], Stage | null, string] {
  const { workers, backlog, hostsReady, hostsLeased, hostsWaiting, awaitingRender, hostsReadyToRender, failing } =
    facts;
  if (facts.missingPlugin) {
    const { crawl, plugin } = facts.missingPlugin;
    const remedy = `crawlfleet ${workers.length > 0 ? 'parser' : `crawl --name ${crawl}`} --plugin FILE`;
    return [
      'missing',
      'parsers',
      `No parser has the plug-in ${plugin}, which ${crawl} is waiting for: run \`${remedy}\`.`,
    ];
  }
  if (!facts.hasRunningCrawl) return ['idle', null, 'No crawl is running.'];
  if (workers.length === 0)
    return ['missing', null, 'No worker is running: run `crawlfleet crawl --name NAME`, or start a fleet.'];
  const missing = ROLES.find((role) => !workers.some((worker) => worker.role === role));
  if (missing)
    return ['missing', STAGE_OF[missing], `No ${missing} is running: start one with \`crawlfleet ${missing}\`.`];
  const renderCapacity = workers.reduce((total, worker) => total + worker.renderCapacity, 0);
  if (awaitingRender > 0 && renderCapacity === 0) {
    return [
      'missing',
      'browsers',
      `No fetcher has a browser to render ${counted(awaitingRender, 'page')}: run \`crawlfleet fetcher\` where Chromium is installed, or give it --browser PATH.`,
    ];
  }
  const troubled = workers.find(({ load }) => load.trouble !== null);
  if (troubled) return ['trouble', STAGE_OF[troubled.role], `A ${troubled.role} is waiting. ${troubled.load.trouble}`];
  const isBehind = backlog > LONG_BACKLOG;
  if (
    (isBehind && parser.committing > SATURATED && parser.busy < SATURATED) ||
    (hostsReady > 0 && fetcher.committing > SATURATED && fetcher.busy < SATURATED)
  ) {
    return [
      'database',
      isBehind ? 'parsers' : 'fetchers',
      'The database is the limit: give Postgres faster disks or more cores, or move raw bytes out with --archive-url.',
    ];
  }
  if (isBehind)
    return ['parsers', 'parsers', 'The parsers are the limit: fetched pages are waiting for them, so add a parser.'];
  if (hostsReadyToRender > 0 && awaitingRender > renderCapacity) {
    return [
      'browsers',
      'browsers',
      'The browsers are the limit: pages are waiting to be rendered, so add a fetcher that has a browser and cores of its own.',
    ];
  }
  if (hostsReady > 0 && fetcher.busy > SATURATED) {
    return [
      'fetchers',
      'fetchers',
      'The fetchers are the limit: hosts are ready and waiting, so add a fetcher or raise --concurrency.',
    ];
  }
  if (failing) {
    return [
      'errors',
      'frontier',
      `Errors are the limit: URLs are waiting to be tried again. At ${failing.host}, ${failing.error}`,
    ];
  }
  if (!facts.hasResponses && hostsWaiting === 0 && awaitingRender === 0) {
    const waiting = `The fetchers are waiting for answers from ${counted(hostsLeased, 'host')}.`;
    return ['none', null, hostsLeased > 0 ? waiting : 'No host is being asked at the moment.'];
  }
  return [
    'politeness',
    'frontier',
    'Politeness is the limit: each host is asked as fast as its delay allows, so only more hosts, a shorter `--delay` or more `--connections-per-host` would help.',
  ];
}
