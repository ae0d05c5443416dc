import { DEFAULT_SEARCH_LIMIT } from '@crawlfleet/client';
import {
  CHANGES,
  CHUNK_SIZE,
  DEFAULT_EXPORT_FORMAT,
  EXPORT_FORMAT_NAMES,
  EXTRAS,
  URL_STATES,
  DEFAULT_CONCURRENCY,
  REPORT_KINDS,
  settingsAffecting,
  VERSION,
} from '@crawlfleet/model';
import { maskTypedUrl } from '@crawlfleet/url';
import { Command, Option } from 'commander';
import { SCRAPE_EXTRAS, SCRAPE_SETTINGS } from '../scrape-settings.ts';
import { COUNT_RANGES, DEFAULT_HOST, DEFAULT_PORT } from '../serve-options.ts';
import { addConnectionOptions, addListingOptions, repeatable, wholeNumber, withVariable } from './options.ts';
import { addSettingOptions } from './setting-options.ts';
import { warn } from './terminal.ts';

// Each command loads only what it needs.
const crawling = () => import('./commands/crawl.ts');
const control = () => import('./commands/control.ts');
const lookUp = () => import('./commands/look-up.ts');
const serving = () => import('./commands/serve.ts');

/** An action that calls a function of a module with `first`, then the command's arguments, and then all its flags. */
function calling<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...input: never[]) => unknown>>,
  name: Name,
  ...first: string[]
): (this: Command) => Promise<void> {
  return async function () {
    await Reflect.apply((await load())[name], undefined, [...first, ...this.processedArgs, this.optsWithGlobals()]);
  };
}

const ARGUMENTS: Record<string, string> = {
  name: 'The name of a crawl',
  urls: 'Seeds, which are the URLs to start from',
  url: 'A URL, with or without its scheme',
  host: 'A host, such as example.org',
  query: 'The words to look for',
  kind: 'Which report to make',
};

const DETACH = ['--detach', 'Only submit it, for a fleet or `serve` to run'] as const;
const SEEDS = ['--seeds <file>', 'One URL a line, or a CSV with a column of them; - is standard input'] as const;

const browser = withVariable(
  '--browser <path>',
  'The Chromium or Chrome that renders pages, or none (default: one that is installed)',
);

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  crawlfleet ${line}`).join('\n')}`;
}

function define(program: Command, usage: string, description: string, ...lines: string[]): Command {
  const command = program
    .command(usage)
    .description(description)
    .addHelpText('after', examples(...lines));
  for (const argument of command.registeredArguments) argument.description = ARGUMENTS[argument.name()] ?? '';
  return command;
}

function addCrawling(program: Command): void {
  program.commandsGroup('Crawl:');
  const crawl = define(
    program,
    'crawl [urls...]',
    'Start or resume a crawl, and run it to its end',
    'crawl https://example.org --max-pages 100',
    'crawl --name news --seeds sites.csv --scope domain --delay 1s',
    'crawl --name news',
    'crawl --config news.json',
  )
    .option('--name <name>', 'The name of the crawl (default: from the seeds)')
    .option(...SEEDS)
    .addOption(browser)
    .option(...DETACH);
  addSettingOptions(crawl).action(calling(crawling, 'crawl'));

  const scrape = define(
    program,
    'scrape <url...>',
    'Print pages as Markdown, fetched now and not stored',
    'scrape https://example.org',
    'scrape example.org/a example.org/b --json --extract heading=h1',
  )
    .option('--json', 'Print a row for each page, with its markdown')
    .option('--with <list>', `Add to each row: ${SCRAPE_EXTRAS.join(', ')}`, repeatable)
    .option('--no-link-urls', "Keep a link's text, and drop its address")
    .addOption(browser);
  addSettingOptions(scrape, [...SCRAPE_SETTINGS]).action(calling(() => import('./commands/scrape.ts'), 'scrape'));

  define(program, 'add <name> [urls...]', 'Add seeds, also to a finished crawl', 'add news https://example.org/new')
    .option(...SEEDS)
    .action(calling(crawling, 'add'));

  define(program, 'retry <name>', 'Queue again what failed', 'retry news --code http_503')
    .option('--host <host>', 'Only on this host')
    .option('--code <code>', 'Only with this error code, which may also be that of a block, such as private_address')
    .option('--plugin <file>', "The crawl's plug-in, if it has one")
    .addOption(browser)
    .option(...DETACH)
    .action(calling(() => import('./commands/retry.ts'), 'retry'));

  const recrawl = define(
    program,
    'recrawl <name>',
    'Visit known pages again, with conditional requests',
    'recrawl news',
    'recrawl news --every 1d --detach',
  )
    .addOption(browser)
    .option(...DETACH);
  addSettingOptions(recrawl).action(calling(crawling, 'recrawl'));

  const reparse = define(
    program,
    'reparse <name>',
    'Parse the stored bytes again, with no request unless --render is given',
    'reparse news --extract heading=h1',
    'reparse shop --plugin shop.ts',
    'reparse shop --render auto',
  )
    .addOption(browser)
    .option(...DETACH);
  addSettingOptions(reparse, settingsAffecting('reading')).action(
    calling(() => import('./commands/reparse.ts'), 'reparse'),
  );
}

function addResults(program: Command): void {
  program.commandsGroup('Results:');
  define(program, 'status [name]', 'Counts, rate and bottleneck; without a name, all crawls', 'status news --watch')
    .option('--watch', 'Follow until the crawl is over')
    .option('--json', 'Print one object')
    .action(calling(() => import('./commands/status.ts'), 'status'));

  define(
    program,
    'search <query...>',
    'Search titles, URLs and indexed text',
    'search harbour museum',
    'search 爬虫 --crawl news --json',
  )
    .option('--crawl <name>', 'Only in this crawl')
    .option('--host <host>', 'Only on this host')
    .option(
      '--limit <number>',
      'The maximum number of results, up to 100,000',
      wholeNumber(1, 100_000),
      DEFAULT_SEARCH_LIMIT,
    )
    .option('--json', 'Print JSON Lines')
    .action(calling(lookUp, 'search'));

  define(
    program,
    'export <name>',
    'Write one row for each URL that is no longer queued',
    'export news --columns url,title,depth --output news.csv',
    'export news --state done --with markdown',
    'export docs --format markdown --output docs --drop .feedback',
    'export docs --format chunks --no-link-urls',
    'export news --follow --with text',
    'export news --output news.wacz',
  )
    .option(
      '--format <format>',
      `One of ${EXPORT_FORMAT_NAMES.join(', ')} (default: by the extension of --output, or ${DEFAULT_EXPORT_FORMAT})`,
    )
    .option('--output <path>', 'A file, or for files, markdown and screenshots a folder (default: standard output)')
    .option('--state <list>', `Only rows in these states: ${URL_STATES.join(', ')}, or all`)
    .option('--change <list>', `Only what the last recrawl found: ${CHANGES.join(', ')}`)
    .option('--host <host>', 'Only rows of this host')
    .option('--unique', 'Leave out duplicates, as the formats markdown and chunks do by default')
    .option('--no-unique', 'Keep duplicates in those formats too')
    .option('--items', "A line for each record of a plug-in, with its page's url; in CSV, a column for each key")
    .option('--columns <list>', 'The fields to write, in this order; data.KEY is a key of the record')
    .option('--with <list>', `Add to each row any of ${EXTRAS.join(', ')}`)
    .option('--content <selector>', "A page's content, for text and Markdown, or none (default: the crawl's setting)")
    .option(
      '--drop <selector>',
      "What to leave out of the content (repeatable; default: the crawl's setting)",
      repeatable,
    )
    .option('--no-link-urls', "In Markdown, keep a link's text and drop its address")
    .option('--chunk-size <characters>', `The most characters in a chunk (default: ${CHUNK_SIZE.usual})`)
    .option('--follow', 'Go on with each new row until the crawl is over; each row has a cursor')
    .option('--since <cursor>', 'Only rows recorded after the one with this cursor')
    .action(calling(() => import('./commands/export.ts'), 'exportCrawl'));

  const links = define(
    program,
    'links <name>',
    'List links, with their kind, rel and anchor text',
    'links news --to https://example.org/prices',
    'links news --from https://example.org/ --json',
    'links news --columns from,url --format csv > graph.csv',
  )
    .option('--to <url>', 'Only the links to this URL')
    .option('--from <url>', 'Only the links that this page holds');
  addListingOptions(links).action(calling(() => import('./commands/links.ts'), 'links'));

  const report = define(
    program,
    'report <name> <kind>',
    `Report on a site: ${REPORT_KINDS.join(', ')}`,
    'report news broken',
    'report news broken --fail',
    'report news redirects --format csv > redirects.csv',
  ).option('--fail', 'Exit with status 3 if the report has any line');
  addListingOptions(report).action(calling(() => import('./commands/report.ts'), 'report'));

  define(
    program,
    'changes <name>',
    'List the pages that recrawls found new, changed or gone, each with its diff',
    'changes news',
    'changes news --json --since l3f9a1c07b2e4-12',
    'changes news --before l3f9a1c07b2e4-12 > old.html',
  )
    .option('--json', 'Print an object a line')
    .option('--since <cursor>', 'Only the changes after the one with this cursor')
    .addOption(
      new Option('--change <change>', 'Only those that are new, changed or gone').choices(['new', 'changed', 'gone']),
    )
    .option('--contains <text>', 'Only those whose URL holds this text')
    .option('--last-recrawl', 'Only the newest line of each page that the last recrawl found')
    .option('--before <cursor>', "Write the page's bytes as they were before this change")
    .option('--after <cursor>', "Write the page's bytes as they were after this change")
    .action(calling(() => import('./commands/changes.ts'), 'changes'));

  define(
    program,
    'why <name> <url>',
    'Tell what happened to a URL or path, why, and how to get its page',
    'why news https://example.org/missing',
    'why news /about',
  )
    .option('--json', 'Print one object')
    .action(calling(() => import('./commands/why.ts'), 'why'));

  define(program, 'url <url>', "Show a URL's parts, its normal form and its readable form", 'url bücher.example/中文')
    .option('--json', 'Print one object')
    .action(calling(lookUp, 'url'));
}

function addControl(program: Command): void {
  program.commandsGroup('Control:');
  for (const [verb, description] of [
    ['pause', 'Start no more requests, until resume'],
    ['resume', 'Let a paused crawl go on'],
    ['cancel', 'End a crawl, and keep its results'],
  ] as const) {
    define(program, `${verb} <name>`, description, `${verb} news`).action(calling(control, 'changeState', verb));
  }
  define(program, 'redeliver <name>', "Send again what a crawl's webhook has not taken", 'redeliver news').action(
    calling(() => import('./commands/redeliver.ts'), 'redeliver'),
  );
  define(program, 'delete <name>', "Remove a crawl's rows and stored bytes", 'delete news --yes')
    .option('--yes', 'Do not ask first')
    .action(calling(control, 'remove'));

  define(
    program,
    'copy <name>',
    'Copy a crawl, with its frontier and bytes, to Postgres',
    'copy news --to postgres://db/crawl',
  )
    .requiredOption('--to <url>', 'The Postgres database to copy to')
    .option('--to-archive-url <url>', "A file: or s3: URL for the copy's raw bytes (default: that database)")
    .action(calling(() => import('./commands/copy.ts'), 'copy'));

  const set = define(
    program,
    'set <name>',
    "Change a crawl's settings, also for its queued URLs",
    'set news --delay 2s --exclude /calendar/',
    'set news --max-pages none',
  );
  addSettingOptions(set).action(calling(control, 'set'));

  for (const [verb, description] of [
    ['ban', 'Send a host no more requests'],
    ['unban', "Lift a host's bans and traps"],
  ] as const) {
    define(program, `${verb} <host>`, description, `${verb} example.org --crawl news`)
      .option('--crawl <name>', 'For one crawl (default: all)')
      .action(calling(control, verb));
  }
}

function addServing(program: Command): void {
  const port = wholeNumber(...COUNT_RANGES.port);
  const concurrency = withVariable('--concurrency <number>', 'Requests in flight')
    .argParser(wholeNumber(...COUNT_RANGES.concurrency))
    .default(DEFAULT_CONCURRENCY);
  const threads = withVariable(
    '--threads <number>',
    'Threads that parse (default: one for each spare core, up to 8)',
  ).argParser(wholeNumber(...COUNT_RANGES.threads));
  const plugins = new Option('--plugin <file>', 'A plug-in that crawls may use (repeatable)').argParser(repeatable);
  const maxJobs = withVariable('--max-jobs <number>', 'Finish the work in hand and exit after so many jobs').argParser(
    wholeNumber(...COUNT_RANGES.maxJobs),
  );
  const webPort = withVariable('--port <number>', 'The port to listen on; 0 picks a free one')
    .argParser(port)
    .default(DEFAULT_PORT);

  program.commandsGroup('Serve:');
  define(
    program,
    'serve',
    'Serve the dashboard, the search page and the API; without Redis, run the crawls too',
    'serve',
    'serve --host 0.0.0.0 --token SECRET',
  )
    .addOption(
      withVariable('--host <address>', 'The address to listen on; one beyond loopback needs --token').default(
        DEFAULT_HOST,
      ),
    )
    .addOption(webPort)
    .addOption(withVariable('--token <secret>', 'A secret that every request but /healthz must give'))
    .option('--allow-private', "Let the API's crawls reach private addresses")
    .option('--allow-ignore-robots', "Let the API's crawls use --ignore-robots")
    .addOption(concurrency)
    .addOption(threads)
    .addOption(browser)
    .addOption(plugins)
    .action(calling(serving, 'serve'));

  define(program, 'demo', 'Crawl a small sample web on loopback, and serve the dashboard', 'demo')
    .addOption(webPort)
    .addOption(browser)
    .action(calling(serving, 'demo'));

  program.commandsGroup('Fleet:');
  for (const [role, description, options] of [
    ['scheduler', "Lease hosts to a fleet's fetchers, until SIGTERM", []],
    ['fetcher', 'Fetch and store pages for a fleet, until SIGTERM', [concurrency, maxJobs, browser]],
    ['parser', 'Read stored pages for a fleet, until SIGTERM', [threads, maxJobs, plugins]],
  ] as const) {
    const command = define(
      program,
      role,
      description,
      `${role} --database-url postgres://db/crawl --redis-url redis://queue --metrics-port 9464`,
    )
      .addOption(withVariable('--metrics-port <number>', 'Serve /healthz and /metrics on this port').argParser(port))
      .addOption(
        withVariable('--metrics-host <address>', 'The address on which to serve /healthz and /metrics').default(
          DEFAULT_HOST,
        ),
      );
    for (const option of options) command.addOption(option);
    command.action(calling(() => import('./commands/worker.ts'), 'worker', role));
  }
}

export function createProgram(): Command {
  const program = new Command('crawlfleet')
    .description('A distributed web crawler: one command on a laptop, the same code on a fleet.')
    .version(VERSION, '-V, --version', 'Print the version')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      // A mistyped flag is quoted with its value.
      outputError: (text) =>
        warn(
          text
            .trim()
            .replace(/^error/, 'crawlfleet')
            .replaceAll('\n', ' ')
            .replace(/\w+:\/\/\S+/g, maskTypedUrl),
        ),
    })
    .addHelpText(
      'after',
      examples('demo', 'crawl https://example.org --max-pages 100', 'search harbour', 'crawl --help'),
    );
  addConnectionOptions(program);
  for (const add of [addCrawling, addResults, addControl, addServing]) add(program);
  return program;
}
