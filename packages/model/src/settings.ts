import { countCookies, parseCookieFile } from './cookie-file.ts';
import { parseHost } from './parse-host.ts';
import { pluginReference } from './plugin-id.ts';
import { setting } from './settings-declaration.ts';
import * as parse from './settings-parsers.ts';
import { boolean, choice, count, duration, list, orAuto, orNone, size, text } from './settings-types.ts';

const SCOPES = ['prefix', 'host', 'domain', 'all'] as const;
export type Scope = (typeof SCOPES)[number];

export const DEFAULT_CONCURRENCY = 256;
export const DEFAULT_HOSTS_PER_ADDRESS = 32;

/** Every setting of a crawl. Types, defaults, flags, config files, forms and the API's schema all derive from this. */
export const SETTINGS = {
  scope: setting({
    label: 'Scope',
    group: 'Scope',
    type: choice('scope', SCOPES),
    default: 'host',
    affects: ['admission'],
    help: "Which links to follow: a seed's prefix, host or domain, or all",
  }),
  fixedScope: setting({
    label: 'Fixed scope',
    group: 'Scope',
    type: boolean(),
    default: false,
    help: "Do not widen the scope to the target of a seed's redirect",
  }),
  include: setting({
    label: 'Include',
    group: 'Scope',
    type: list('regex', parse.parsePattern),
    default: [],
    affects: ['admission'],
    help: 'Follow only URLs that match one of these regular expressions',
  }),
  exclude: setting({
    label: 'Exclude',
    group: 'Scope',
    type: list('regex', parse.parsePattern),
    default: [],
    affects: ['admission'],
    help: 'Leave out URLs that match one of these regular expressions',
  }),
  skipLinks: setting({
    label: 'Links to skip',
    group: 'Scope',
    type: choice('links', ['actions', 'nofollow', 'none']),
    default: 'actions',
    affects: ['admission'],
    help: 'Links to leave out: actions (such as sign out and edit), nofollow (all rel=nofollow links too) or none',
  }),
  stripParam: setting({
    label: 'Parameters to strip',
    group: 'Scope',
    type: list('name', parse.parseParameterName, ','),
    default: [],
    affects: ['admission', 'reading'],
    help: 'Query parameters to remove, such as sid or utm_*',
  }),
  keepSessionIds: setting({
    label: 'Keep session IDs',
    group: 'Scope',
    type: boolean(),
    default: false,
    affects: ['reading'],
    help: 'Leave session IDs, such as jsessionid and PHPSESSID, in links',
  }),
  maxPages: setting({
    label: 'Maximum pages',
    group: 'Limits',
    type: orNone(count(1)),
    default: null,
    affects: ['budget'],
    help: 'Stop when this many pages are done',
  }),
  maxPagesPerHost: setting({
    label: 'Pages per host',
    group: 'Limits',
    type: orNone(count(1)),
    default: null,
    affects: ['budget'],
    help: 'The maximum number of pages from one host',
  }),
  maxPagesPerDomain: setting({
    label: 'Pages per domain',
    group: 'Limits',
    type: orNone(count(1)),
    default: null,
    affects: ['budget'],
    help: 'The maximum number of pages from one registrable domain',
  }),
  maxTime: setting({
    label: 'Maximum time',
    group: 'Limits',
    type: orNone(duration('1ms')),
    default: null,
    affects: ['budget'],
    help: 'Stop after this long, such as 30m',
  }),
  maxDepth: setting({
    label: 'Maximum depth',
    group: 'Limits',
    type: orNone(count(0)),
    default: null,
    affects: ['admission'],
    help: 'The maximum number of links to follow from a seed; 0 fetches only the seeds',
  }),
  maxStorage: setting({
    label: 'Maximum storage',
    group: 'Limits',
    type: orNone(size('1B', '1000TB')),
    default: null,
    help: 'Pause when the stored bytes reach this size, such as 20GB',
  }),
  keepBytes: setting({
    label: 'Keep bytes for',
    group: 'Limits',
    type: orNone(duration('0')),
    default: null,
    help: 'Drop raw bytes this long after parsing, such as 7d',
  }),
  order: setting({
    label: 'Order',
    group: 'Pace',
    type: choice('order', ['breadth', 'importance']),
    default: 'breadth',
    help: 'What to fetch first: breadth (nearest to a seed) or importance (most linked)',
  }),
  delay: setting({
    label: 'Delay',
    group: 'Pace',
    type: orAuto(duration('0', '1d')),
    default: 'auto',
    help: "The wait between requests to a host, such as 250ms; auto follows the host's speed",
  }),
  connectionsPerHost: setting({
    label: 'Connections per host',
    group: 'Pace',
    type: count(1, 256),
    default: 1,
    help: 'Connections to one host, across the whole fleet',
  }),
  hostsPerDomain: setting({
    label: 'Hosts per domain',
    group: 'Pace',
    type: count(1, 100_000),
    default: 4,
    help: 'Hosts of one registrable domain that are fetched at once',
  }),
  hostsPerAddress: setting({
    label: 'Hosts per address',
    group: 'Pace',
    type: orAuto(count(1, 100_000)),
    default: 'auto',
    help: `Hosts on one IP address that are fetched at once; auto is ${DEFAULT_HOSTS_PER_ADDRESS}, and no limit for a private address`,
  }),
  /** Null leaves it to each fetcher. */
  concurrency: setting({
    label: 'Concurrency',
    group: 'Pace',
    type: orNone(count(1, 10_000)),
    default: null,
    help: `Requests in flight in one process (default: ${DEFAULT_CONCURRENCY})`,
  }),
  timeout: setting({
    label: 'Timeout',
    group: 'Pace',
    type: duration('1ms', '1h'),
    default: 30_000,
    help: 'The time allowed for a whole request, body included',
  }),
  retries: setting({
    label: 'Retries',
    group: 'Pace',
    type: count(0, 20),
    default: 3,
    help: 'Further attempts after a network error, a 429 or a 5xx',
  }),
  /** Empty means HTML, XHTML and bodies with no usable type. */
  accept: setting({
    label: 'Media types',
    group: 'Scope',
    type: list('type', parse.parseMediaRange, ','),
    default: [],
    help: 'Media types to download, such as application/pdf or */*',
  }),
  maxSize: setting({
    label: 'Maximum body size',
    group: 'Limits',
    type: size('1B', '256MiB'),
    default: 10_000_000,
    affects: ['reading'],
    help: 'Cut a body at this size, both as sent and once inflated',
  }),
  encoding: setting({
    label: 'Charsets',
    group: 'Reading',
    type: list('label', parse.parseEncoding),
    default: [],
    affects: ['reading'],
    help: 'Read pages in this charset: LABEL, or HOST=LABEL for one host',
  }),
  sitemaps: setting({
    label: 'Sitemaps and feeds',
    group: 'Scope',
    type: boolean(),
    default: false,
    affects: ['reading'],
    help: 'Also read sitemaps and feeds',
  }),
  assets: setting({
    label: 'Assets',
    group: 'Scope',
    type: boolean(),
    default: false,
    affects: ['admission', 'reading'],
    help: 'Also fetch what pages embed, such as images, stylesheets and scripts, from any host',
  }),
  checkLinks: setting({
    label: 'Check external links',
    group: 'Scope',
    type: boolean(),
    default: false,
    affects: ['admission', 'reading'],
    help: 'Ask once for each link that leaves the scope, and go no further',
  }),
  extract: setting({
    label: 'Fields to extract',
    group: 'Reading',
    type: list('field', parse.parseExtraction),
    default: [],
    affects: ['reading'],
    help: 'Fill fields.NAME with the matches of NAME=SELECTOR[@ATTRIBUTE]',
  }),
  content: setting({
    label: 'Content',
    group: 'Reading',
    type: orNone(text('selector', parse.parseSelector)),
    default: null,
    affects: ['reading'],
    help: "A CSS selector for a page's content, for Markdown, text, search and change",
  }),
  drop: setting({
    label: 'Drop from content',
    group: 'Reading',
    type: list('selector', parse.parseSelector),
    default: [],
    affects: ['reading'],
    help: "A CSS selector for what to leave out of a page's content",
  }),
  fullText: setting({
    label: 'Full-text search',
    group: 'Reading',
    type: boolean(),
    default: false,
    affects: ['reading'],
    help: "Let search cover pages' content, and not only their titles and URLs",
  }),
  /** Stored as NAME@DIGEST. A flag, a config file or a program gives its file, and the API its name. */
  plugin: setting({
    label: 'Plug-in',
    group: 'Reading',
    type: orNone(pluginReference()),
    default: null,
    affects: ['reading'],
    help: 'Your own extract and links hooks: a JavaScript or TypeScript file, or in the API and the dashboard a loaded name',
  }),
  pluginTimeout: setting({
    label: 'Time for a hook',
    group: 'Reading',
    type: duration('100ms', '1h'),
    default: 10_000,
    affects: ['reading'],
    help: "The time allowed for one call of a plug-in's hook",
  }),
  render: setting({
    label: 'Rendering',
    group: 'Reading',
    type: choice('mode', ['never', 'auto', 'always']),
    default: 'never',
    affects: ['reading'],
    help: 'Run pages in a browser: never, auto (those that need it) or always',
  }),
  waitFor: setting({
    label: 'Wait for',
    group: 'Reading',
    type: orNone(text('selector', parse.parseSelector)),
    default: null,
    affects: ['reading'],
    help: 'With --render, wait for an element that matches this CSS selector',
  }),
  /** Null means `crawlfleet/VERSION`. */
  userAgent: setting({
    label: 'User-Agent',
    group: 'Access',
    type: orNone(text('text', parse.parseUserAgent)),
    default: null,
    affects: ['reach', 'reading'],
    help: 'The User-Agent; robots.txt and robots tags address its product name',
  }),
  contact: setting({
    label: 'Contact',
    group: 'Access',
    type: orNone(text('url', parse.parseContact)),
    default: null,
    help: 'A URL or e-mail address of the operator, added to the User-Agent',
  }),
  ignoreRobots: setting({
    label: 'Ignore robots.txt on',
    group: 'Access',
    type: list('host', parseHost, ','),
    default: [],
    affects: ['reach', 'reading'],
    help: "Seeds' hosts that you run, whose robots.txt and nofollow tags are not obeyed",
  }),
  allowPrivate: setting({
    label: 'Allow private addresses',
    group: 'Access',
    type: boolean(),
    default: false,
    affects: ['reach'],
    reachesPrivate: true,
    help: 'Allow loopback, private and link-local addresses',
  }),
  allowAddress: setting({
    label: 'Allowed ranges',
    group: 'Access',
    type: list('cidr', parse.parseAddressRange, ','),
    default: [],
    affects: ['reach'],
    reachesPrivate: true,
    help: 'Private ranges to allow, such as 10.0.0.0/8',
  }),
  ca: setting({
    label: 'Certificates',
    group: 'Access',
    type: orNone(text('file', parse.parseCertificates, { show: parse.countCertificates, maxLength: 1_000_000 })),
    default: null,
    affects: ['reach'],
    fromFile: true,
    help: 'More certificates to trust, in PEM',
  }),
  insecure: setting({
    label: 'Unchecked hosts',
    group: 'Access',
    type: list('host', parseHost, ','),
    default: [],
    affects: ['reach'],
    help: 'Hosts whose certificates are not checked',
  }),
  proxy: setting({
    label: 'Proxy',
    group: 'Access',
    type: orNone(text('url', parse.parseProxy)),
    default: null,
    affects: ['reach'],
    // Proxy services often put their key in the user name.
    secret: (url) => url.replace(/\/\/.*@/, '//***@'),
    // The address guard cannot see behind a proxy.
    reachesPrivate: true,
    help: 'An HTTP or SOCKS5 proxy, such as http://proxy.example:3128',
  }),
  header: setting({
    label: 'Headers',
    group: 'Access',
    type: list('header', parse.parseHeader),
    default: [],
    affects: ['reach'],
    secret: (header) => `${parse.splitAt(':', header)[0]}: ***`,
    help: 'Headers for the seeds\' origins, as "Name: value"',
  }),
  cookie: setting({
    label: 'Cookies',
    group: 'Access',
    type: list('cookie', parse.parseCookie, ';'),
    default: [],
    affects: ['reach'],
    secret: (cookie) => `${parse.splitAt('=', cookie)[0]}=***`,
    help: "Cookies for the seeds' origins, as name=value",
  }),
  cookieFile: setting({
    label: 'Cookie file',
    group: 'Access',
    type: orNone(text('file', parseCookieFile, { show: countCookies, maxLength: 1_000_000 })),
    default: null,
    affects: ['reach'],
    fromFile: true,
    help: 'Cookies in a Netscape cookie file, as curl and wget write it; each goes to its own domain',
  }),
  every: setting({
    label: 'Recrawl every',
    group: 'Pace',
    type: orNone(duration('1s')),
    default: null,
    help: 'Recrawl this long after each round ends, such as 1d',
  }),
};

type Declared = typeof SETTINGS;

/** A crawl's settings, as stored. Durations are in milliseconds and sizes in bytes; null means no limit. */
export type Settings = { [Name in keyof Declared]: Declared[Name]['default'] };

/** Settings as a program or a config file gives them. Null unsets one. */
export type SettingsInput = { [Name in keyof Declared]?: Declared[Name]['type']['input'] };

export type SettingName = keyof Settings;

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const DEFAULT_SETTINGS = Object.fromEntries(
  SETTING_NAMES.map((name) => [name, SETTINGS[name].default]),
) as Settings;
