// The chart and its manifests go to a real API server. It has no nodes and no controllers, so no pod starts.
import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { cleanEnvironment, ROOT } from '../support/cli.ts';
import { startDaemon } from '../support/daemon.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { freePort } from '../support/servers.ts';
import { toolPath } from '../support/tools.ts';

const HOST = '127.0.0.1';
const CHART = path.join(ROOT, 'infra/helm');
const MANIFESTS = path.join(ROOT, 'infra/kubernetes');
const WORKERS = ['browser', 'fetcher', 'parser', 'scheduler'];
const run = promisify(execFile);
const valuesFile = (values: object) => scratchFile('values.json', JSON.stringify(values));

/** Reads none of the user's settings, so it knows no cluster but the one in its arguments. */
function helm(...args: string[]) {
  const env = { HOME: scratchFolder(), KUBECONFIG: scratchFile('config', '') };
  return run(toolPath('helm')!, args, { env });
}

/** Gives a kubectl and a helm that can reach this server alone. */
async function startApiServer() {
  const folder = scratchFolder();
  const [etcd, peer] = [`http://${HOST}:${await freePort(HOST)}`, `http://${HOST}:${await freePort(HOST)}`];
  const port = await freePort(HOST);
  startDaemon('etcd', {
    'data-dir': path.join(folder, 'etcd'),
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  });
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = scratchFile('key.pem', privateKey.export({ type: 'sec1', format: 'pem' }));
  startDaemon('kube-apiserver', {
    'etcd-servers': etcd,
    'bind-address': HOST,
    'advertise-address': HOST,
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'cert-dir': folder,
    'token-auth-file': scratchFile('tokens.csv', 'token,admin,1,system:masters\n'),
    'service-account-issuer': `https://${HOST}:${port}`,
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-cluster-ip-range': '10.0.0.0/24',
  });
  const cluster = { server: `https://${HOST}:${port}`, 'certificate-authority': path.join(folder, 'apiserver.crt') };
  const config = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token: 'token' } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'crawl' } }],
    'current-context': 'test',
  };
  const flag = `--kubeconfig=${scratchFile('config', JSON.stringify(config))}`;
  const kubectl = (...args: string[]) =>
    run(toolPath('kubectl')!, [flag, `--cache-dir=${folder}/cache`, ...args], { env: cleanEnvironment() });
  await expect.poll(() => kubectl('get', '--raw', '/readyz'), { interval: 500 }).toMatchObject({ stdout: 'ok' });
  return { kubectl, helm: (...args: string[]) => helm(flag, ...args) };
}

/** Stands in for an operator's definition, and takes any fields. */
function customResource(kind: string, group: string, version: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

const listFile = (items: object[]) =>
  scratchFile('list.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

/** A server that has the operators' kinds, and whose namespace `crawl` enforces the given security standard. */
async function startCluster(standard: string) {
  const server = await startApiServer();
  const { kubectl } = server;
  const create = (items: object[]) => kubectl('create', '-f', listFile(items));
  const get = async (...args: string[]) => JSON.parse((await kubectl('get', ...args, '-o', 'json')).stdout).items;
  const labels = { 'pod-security.kubernetes.io/enforce': standard };
  await create([
    customResource('ScaledObject', 'keda.sh', 'v1alpha1'),
    customResource('PodMonitor', 'monitoring.coreos.com', 'v1'),
    customResource('PrometheusRule', 'monitoring.coreos.com', 'v1'),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'crawl', labels } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } },
  ]);
  await kubectl('wait', '--for=condition=Established', 'crd', '--all');
  return {
    ...server,
    get,
    /** Does the controllers' job: one pod for each Deployment. */
    createPods: async () =>
      create(
        (await get('deployments')).map(({ metadata: { name }, spec: { template } }) => ({
          apiVersion: 'v1',
          kind: 'Pod',
          metadata: { ...template.metadata, name },
          spec: template.spec,
        })),
      ),
    /** The pods that a selector finds, each with the number of its port of that name. */
    targets: async (
      { matchLabels, matchExpressions = [] as { key: string; operator: string; values: string[] }[] },
      port = 'http',
    ) => {
      const selector = [
        ...Object.entries(matchLabels).map((pair) => pair.join('=')),
        ...matchExpressions.map(({ key, operator, values }) => `${key} ${operator.toLowerCase()} (${values.join()})`),
      ];
      return (await get('pods', '-l', selector.join())).map(
        ({ metadata, spec }) =>
          `${metadata.name}:${spec.containers[0].ports.find(({ name }) => name === port)?.containerPort}`,
      );
    },
  };
}

const hasCluster = ['kube-apiserver', 'etcd', 'kubectl', 'helm'].every(toolPath);
const names = (objects) => objects.map(({ metadata }) => metadata.name);
const WITH_OPERATORS = {
  autoscaling: { enabled: true },
  podMonitor: { enabled: true },
  prometheusRule: { enabled: true },
};

test.skipIf(!toolPath('helm'))("the plain manifests are the chart's", async () => {
  // Their namespace is not known until they are applied.
  const values = valuesFile({ ...WITH_OPERATORS, autoscaling: { enabled: true, matchers: '' } });
  const { stdout } = await helm('template', 'crawlfleet', CHART, '--values', values);
  const files: Record<string, string[]> = {};
  for (const document of stdout.split(/^---\n/m).slice(1)) {
    const [, file, text] = /^# Source: \S+\/(\S+)\n(.*)/s.exec(document)!;
    (files[file] ??= []).push(text.trim());
  }
  for (const [file, documents] of Object.entries(files)) {
    const text = `# \`npm run manifests\` writes this file from infra/helm.\n${documents.join('\n---\n')}\n`;
    await expect(text).toMatchFileSnapshot(path.join(MANIFESTS, file));
  }
  expect(fs.readdirSync(MANIFESTS).filter((file) => file.endsWith('.yaml') && !(file in files))).toEqual([
    'kustomization.yaml',
  ]);
});

test.skipIf(!toolPath('helm')).each([
  [{ roles: { fetchers: {} } }, 'fetchers'],
  [{ roles: { parser: { replicas: -1 } } }, 'replicas'],
  [{ roles: { scheduler: { scaling: { minReplicas: 1, maxReplicas: 2, threshold: 1 } } } }, 'scaling'],
  [{ common: { replicas: 3 } }, 'replicas'],
  [{ common: { env: [{ name: 'CRAWLFLEET_CONCURRENCY', value: 64 }] } }, 'want string'],
  [{ existingSecret: '' }, 'need Postgres and Redis'],
  [{ ingress: { enabled: true } }, 'needs ingress.host'],
  [{ ...WITH_OPERATORS, roles: { parser: { scaling: { minReplicas: 9 } } } }, 'minReplicas above maxReplicas'],
])('the chart refuses %j', async (values, cause) => {
  await expect(helm('template', CHART, '--values', valuesFile(values))).rejects.toMatchObject({
    stderr: expect.stringContaining(cause),
  });
});

test.skipIf(!hasCluster)('the plain manifests apply, and each selector finds its own pods', async () => {
  const { kubectl, get, createPods, targets } = await startCluster('privileged');
  await kubectl('apply', '--validate=strict', '--warnings-as-errors', '-k', MANIFESTS);
  await kubectl('apply', '--validate=strict', '-f', path.join(MANIFESTS, 'alerts.yaml'));
  await createPods();

  const deployments = await get('deployments');
  expect(names(deployments)).toEqual([...WORKERS, 'serve'].map((role) => `crawlfleet-${role}`));
  for (const { metadata, spec } of deployments) {
    // With any other selector, they could not be applied over an earlier release's.
    expect(spec.selector.matchLabels).toEqual({
      'app.kubernetes.io/name': 'crawlfleet',
      'app.kubernetes.io/component': metadata.name.replace('crawlfleet-', ''),
    });
    const probe = { httpGet: { path: '/healthz', port: 'http' } };
    expect(spec.template.spec.containers).toMatchObject([
      {
        envFrom: [{ secretRef: { name: 'crawlfleet' } }],
        resources: { requests: { cpu: expect.any(String) }, limits: { memory: expect.any(String) } },
        startupProbe: probe,
        readinessProbe: probe,
        livenessProbe: probe,
      },
    ]);
  }

  const [{ spec: service }] = await get('services');
  expect(await targets({ matchLabels: service.selector }, service.ports[0].targetPort)).toEqual([
    'crawlfleet-serve:7700',
  ]);
  const [{ spec: monitor }] = await get('podmonitors');
  expect(await targets(monitor.selector, monitor.podMetricsEndpoints[0].port)).toEqual(
    WORKERS.map((role) => `crawlfleet-${role}:9464`),
  );
  const budgets = await get('poddisruptionbudgets');
  expect(budgets.map(({ spec }) => spec.selector)).toEqual(deployments.map(({ spec }) => spec.selector));
  const scalers = await get('scaledobjects');
  expect(scalers.map(({ spec }) => spec.scaleTargetRef.name)).toEqual(names(deployments).slice(0, 3));
  for (const { spec } of scalers) expect(spec.triggers).toMatchObject([{ metadata: { ignoreNullValues: 'false' } }]);

  // The installer's command, run on folders in place of its volumes, puts the profile where the browsers name it.
  const [{ data }] = await get('configmaps');
  const { initContainers, volumes } = (await get('daemonsets'))[0].spec.template.spec;
  const [node, source] = [scratchFolder(), path.dirname(scratchFile(...Object.entries<string>(data)[0]))];
  const target = path.join(node, volumes[1].hostPath.path);
  fs.mkdirSync(target, { recursive: true });
  const script = initContainers[0].command[2].replaceAll('/profile/', `${source}/`).replaceAll('/node/', `${target}/`);
  await run('sh', ['-c', script], { env: { PATH: process.env.PATH, HOSTNAME: 'pod' } });
  const { localhostProfile } = deployments[0].spec.template.spec.securityContext.seccompProfile;
  expect(JSON.parse(fs.readFileSync(path.join(node, 'var/lib/kubelet/seccomp', localhostProfile), 'utf8'))).toEqual(
    JSON.parse(fs.readFileSync(path.join(CHART, 'files/chromium-seccomp.json'), 'utf8')),
  );
});

test.skipIf(!hasCluster)('two releases share a restricted namespace, and upgrade and uninstall', async () => {
  const cluster = await startCluster('restricted');
  const { get, targets } = cluster;
  const deploy = (release: string, values: object) => {
    const file = valuesFile({ seccompInstaller: { namespace: 'kube-system' }, ...values });
    return cluster.helm('upgrade', '--install', release, CHART, '--values', file);
  };
  const database = { name: 'CRAWLFLEET_DATABASE_URL', valueFrom: { secretKeyRef: { name: 'pg', key: 'uri' } } };
  const level = { name: 'CRAWLFLEET_LOG_LEVEL', value: 'debug' };
  await deploy('a', {});
  await deploy('b', {
    ...WITH_OPERATORS,
    existingSecret: '',
    common: { image: { tag: '1.0' }, env: [database], nodeSelector: { pool: 'crawl' }, podLabels: { team: 'web' } },
    roles: {
      browser: { nodeSelector: { pool: 'render' } },
      parser: {
        env: [level],
        volumes: [{ name: 'plugins', configMap: { name: 'plugins' } }],
        volumeMounts: [{ name: 'plugins', mountPath: '/plugins' }],
        disruptionBudget: { enabled: false },
      },
    },
    ingress: { enabled: true, host: 'crawl.example', className: 'nginx', tlsSecret: 'tls' },
  });
  await cluster.createPods();

  const [{ spec: monitor }] = await get('podmonitors');
  expect(await targets(monitor.selector)).toEqual(WORKERS.map((role) => `b-crawlfleet-${role}:9464`));
  const pods = Object.fromEntries((await get('pods')).map(({ metadata, spec }) => [metadata.name, spec]));
  expect(pods['b-crawlfleet-browser']).toMatchObject({
    nodeSelector: { pool: 'render' },
    containers: [{ image: 'crawlfleet-browser:1.0', args: ['fetcher', '--browser', 'chromium'] }],
  });
  expect(pods['b-crawlfleet-parser'].containers[0].env.slice(2)).toEqual([database, level]);
  expect(names(await get('poddisruptionbudgets'))).toHaveLength(9);
  expect((await get('daemonsets', '-n', 'kube-system'))[1].spec.template.spec.nodeSelector).toEqual({ pool: 'render' });
  expect((await get('ingresses'))[0].spec.rules[0].http.paths[0].backend.service.name).toBe('b-crawlfleet');
  expect((await get('prometheusrules'))[0].spec.groups[0].rules).toHaveLength(8);
  expect((await get('scaledobjects'))[2].spec.triggers[0].metadata.query).toBe(
    'max(crawlfleet_backlog_pages{namespace="crawl",pod=~"b-crawlfleet-(scheduler|fetcher|parser|browser)-.+"})',
  );

  // An upgrade leaves the autoscaler's count alone.
  await cluster.kubectl('scale', 'deployment/b-crawlfleet-parser', '--replicas=5');
  await deploy('b', { ...WITH_OPERATORS, roles: { browser: { enabled: false }, scheduler: { replicas: 3 } } });
  await cluster.helm('uninstall', 'a');
  expect((await get('deployments')).map(({ metadata, spec }) => `${metadata.name} ${spec.replicas}`)).toEqual(
    ['fetcher 1', 'parser 5', 'scheduler 3', 'serve 1'].map((role) => `b-crawlfleet-${role}`),
  );
  expect(await get('daemonsets', '--all-namespaces')).toEqual([]);
});
