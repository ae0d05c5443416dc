// No Docker engine is needed: each file is checked by its own tool, and the image's steps run as plain processes.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, commandLine, ROOT } from '../support/cli.ts';
import { sharedServers } from '../support/fleet.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { freePort, hasServers } from '../support/servers.ts';
import { serveSite, text } from '../support/site.ts';
import { hasChromium, isLinuxRoot, toolPath } from '../support/tools.ts';
import { serveWeb, titlesAndDepths } from '../support/web.ts';

const INFRA = path.join(ROOT, 'infra');
const run = promisify(execFile);
const read = (file: string) => fs.readFileSync(path.join(INFRA, file), 'utf8');
const tool = (name: string, ...args: string[]) =>
  run(toolPath(name)!, args, { cwd: INFRA, env: { ...process.env, CRAWLFLEET_TOKEN: 'token' } });

interface Service {
  command: string[];
  environment: Record<string, string>;
  build?: object;
  ports?: { host_ip: string }[];
}
const composeServices = async (): Promise<Record<string, Service>> =>
  JSON.parse((await tool('docker-compose', '--profile', 'render', 'config', '--format', 'json')).stdout).services;

/** Follows the Dockerfile with a folder for each stage, as far as the plain image, and gives its entry point. */
async function buildImage(): Promise<string[]> {
  const ignored = fs
    .readFileSync(path.join(ROOT, '.dockerignore'), 'utf8')
    .trim()
    .split('\n')
    .map((name) => path.join(ROOT, name));
  const stages = new Map<string, string>();
  let [root, folder] = ['', ''];
  for (const [, step, rest] of read('Dockerfile').matchAll(/^([A-Z]+) (.*)$/gm)) {
    const words = rest.split(' ');
    if (step === 'FROM') stages.set(`--from=${words[2]}`, (root = scratchFolder()));
    if (step === 'WORKDIR') fs.mkdirSync((folder = path.join(root, rest)));
    if (step === 'RUN')
      await run('sh', ['-c', rest], { cwd: folder, env: { ...process.env, npm_config_prefer_offline: 'true' } });
    if (step === 'COPY' && words.length === 2)
      fs.cpSync(ROOT, folder, { recursive: true, filter: (file) => !ignored.includes(file) });
    if (step === 'COPY' && words.length === 3)
      fs.renameSync(path.join(stages.get(words[0])!, words[1]), path.join(folder, words[2]));
    if (step === 'ENTRYPOINT')
      return JSON.parse(rest).map((word: string) =>
        word === 'node' ? (toolPath('node-24') ?? process.execPath) : path.join(root, word),
      );
  }
  throw new Error('The Dockerfile has no entry point.');
}

test.skipIf(!toolPath('docker-compose'))(
  'Compose listens on loopback alone, and its fetchers can be scaled',
  async () => {
    const services = await composeServices();
    expect(new Set(Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip)))).toEqual(
      new Set(['127.0.0.1']),
    );
    expect(Object.keys(services.fetcher)).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/^(ports|container_name)$/)]),
    );
    expect(read('Dockerfile')).toMatch(/^USER [1-9]/m);
  },
);

test.skipIf(!toolPath('docker-compose') || !hasServers || !hasChromium)(
  "Compose's commands crawl and render, and serve every metric that is named",
  { timeout: 400_000 },
  async () => {
    // Building the image installs from the registry, which takes a minute.
    const program = process.env.CI === 'true' ? await buildImage() : [process.execPath, BIN];
    const { env, finish } = await sharedServers();
    const ports: Record<string, number> = {};
    const services = await composeServices();
    async function start(name: string) {
      const { command, environment } = services[name];
      const port = String((ports[name] = await freePort('127.0.0.1')));
      const here = {
        CRAWLFLEET_HOST: '127.0.0.1',
        CRAWLFLEET_PORT: port,
        CRAWLFLEET_METRICS_HOST: '127.0.0.1',
        CRAWLFLEET_METRICS_PORT: port,
        // As in the images, only one has a browser on its PATH.
        PATH: name === 'browser' ? process.env.PATH! : '',
      };
      commandLine({ ...environment, ...env, ...here }, program).start(...command);
    }
    const get = async (name: string, route: string) => (await fetch(`http://127.0.0.1:${ports[name]}${route}`)).text();
    const plain = ['scheduler', 'fetcher', 'parser', 'serve'];
    for (const name of plain) await start(name);
    for (const name of plain) await expect.poll(() => get(name, '/healthz')).toContain('ok');
    const web = await serveWeb({ hosts: 2, pages: 20 });
    await commandLine(env, program).run('crawl', ...web.seeds, '--name', 'c', '--delay', '0', '--detach');
    expect(titlesAndDepths(await finish('c'))).toEqual(web.expected([0, 20]));

    const metrics = await get('fetcher', '/metrics');
    const named = ['prometheus/alerts.yml', 'grafana/dashboard.json', 'kubernetes/autoscaling.yaml'].flatMap((file) =>
      read(file).match(/crawlfleet_\w+/g)!,
    );
    expect(named.filter((name) => !new RegExp(`^${name}[ {]`, 'm').test(metrics))).toEqual([]);
    expect(metrics).toContain('crawlfleet_outcomes_total{state="done",code=""} 40');
    expect(metrics).not.toMatch(/^(?!#|crawlfleet_|$)|127\./m);

    const cli = commandLine(env, program);
    const app = await serveSite({ '/': text('<div id="root"></div><script>document.title = "Shop"</script>') });
    await cli.run('crawl', app.seed, '--name', 'app', '--render', 'always', '--detach');
    await expect.poll(() => cli.run('status', 'app')).toContain('No fetcher has a browser to render 1 page');
    expect(await get('fetcher', '/metrics')).toMatch(/^crawlfleet_render_backlog_pages 1$[^]*^crawlfleet_browsers 0$/m);
    await start('browser');
    expect(await finish('app')).toMatchObject([{ title: 'Shop', rendered: true }]);
    expect(await get('browser', '/metrics')).toContain('crawlfleet_renders_total{code=""} 1');
  },
);

const UNITS = fs.readdirSync(path.join(INFRA, 'systemd')).filter((name) => name.endsWith('.service'));
const settingsOf = (unit: string) => parseEnv(read(`systemd/${unit}`).replaceAll(/^[[#].*/gm, ''));

test.skipIf(!toolPath('systemd-analyze'))('systemd accepts the units', async () => {
  const files = UNITS.map((name) => `./systemd/${name}`);
  expect((await tool('systemd-analyze', 'verify', ...files)).stderr).not.toContain('crawlfleet');
});

test('a unit stops its worker before its browser, and leaves a browser its setuid helper', () => {
  for (const name of UNITS) expect(settingsOf(name).KillMode).toBe('mixed');
  // For a user other than root, each of these sets no_new_privs.
  const implying =
    /^(NoNewPrivileges|DynamicUser|LockPersonality|MemoryDeny|PrivateDevices|Protect(Clock|Hostname|Kernel)|Restrict|SystemCall)/;
  for (const name of ['crawlfleet-fetcher@.service', 'crawlfleet-serve.service'])
    expect(Object.keys(settingsOf(name)).filter((key) => implying.test(key))).toEqual([]);
});

test.skipIf(!toolPath('systemd-sysusers') || !isLinuxRoot)(
  'the units share a lasting user and its folder',
  async () => {
    const root = scratchFolder();
    fs.mkdirSync(path.join(root, 'etc'));
    await tool('systemd-sysusers', '--root', root, path.join(INFRA, 'systemd/crawlfleet.sysusers'));
    const [user, , , , , home] = fs.readFileSync(path.join(root, 'etc/passwd'), 'utf8').split(':');
    expect(UNITS).toHaveLength(4);
    for (const name of UNITS) {
      const unit = settingsOf(name);
      expect([unit.User, unit.DynamicUser, `/var/lib/${unit.StateDirectory}`]).toEqual([user, undefined, home]);
    }
  },
);

test.skipIf(!toolPath('promtool'))(
  "Prometheus accepts its configuration, the alerts and the dashboard's queries",
  async () => {
    expect((await tool('promtool', 'check', 'config', 'prometheus/prometheus.yml')).stdout).toContain('8 rules found');
    const queries = JSON.parse(read('grafana/dashboard.json').replaceAll('$__rate_interval', '1m')).panels.flatMap(
      (panel) => panel.targets,
    );
    const rules = queries.map(({ expr }, index) => ({ record: `query:${index}`, expr }));
    expect(
      (
        await tool(
          'promtool',
          'check',
          'rules',
          scratchFile('rules.json', JSON.stringify({ groups: [{ name: 'panels', rules }] })),
        )
      ).stdout,
    ).toContain('SUCCESS');
  },
);
