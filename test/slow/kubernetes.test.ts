// The manifests go to a real API server. It has no nodes and no controllers, so no pod starts.
import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { cleanEnvironment, ROOT } from '../support/cli.ts';
import { startDaemon } from '../support/daemon.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { freePort } from '../support/servers.ts';
import { toolPath } from '../support/tools.ts';

const HOST = '127.0.0.1';

/** Gives a kubectl that can reach this server alone. */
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
  const flags = [
    `--kubeconfig=${scratchFile('config', '')}`,
    `--server=https://${HOST}:${port}`,
    `--certificate-authority=${path.join(folder, 'apiserver.crt')}`,
    `--cache-dir=${path.join(folder, 'cache')}`,
    '--token=token',
    '--namespace=crawl',
  ];
  const kubectl = (...args: string[]) =>
    promisify(execFile)(toolPath('kubectl')!, [...flags, ...args], { env: cleanEnvironment() });
  await expect.poll(() => kubectl('get', '--raw', '/readyz'), { interval: 500 }).toMatchObject({ stdout: 'ok' });
  return kubectl;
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

test.skipIf(!['kube-apiserver', 'etcd', 'kubectl'].every(toolPath))(
  'a restricted namespace admits the manifests and their pods, and each selector finds its own',
  async () => {
    const kubectl = await startApiServer();
    const get = async (...args: string[]) => JSON.parse((await kubectl('get', ...args, '-o', 'json')).stdout).items;
    const create = (items: object[]) => kubectl('create', '-f', listFile(items));
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await create([
      customResource('ScaledObject', 'keda.sh', 'v1alpha1'),
      customResource('PodMonitor', 'monitoring.coreos.com', 'v1'),
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'crawl', labels } },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } },
    ]);
    await kubectl('wait', '--for=condition=Established', 'crd', '--all');
    await kubectl('apply', '--validate=strict', '--warnings-as-errors', '-k', path.join(ROOT, 'infra/kubernetes'));

    const objects = await get('deployments,services,podmonitors,scaledobjects');
    const all = (wanted: string) => objects.filter(({ kind }) => kind === wanted);
    await create(
      all('Deployment').map(({ metadata: { name }, spec: { template } }) => ({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { ...template.metadata, name },
        spec: template.spec,
      })),
    );
    /** The pods that a selector finds, each with the number of its port of that name. */
    async function targets(matchLabels: object, expressions: string[], port: string) {
      const selector = [...Object.entries(matchLabels).map((pair) => pair.join('=')), ...expressions].join();
      return (await get('pods', '-l', selector)).map(
        ({ metadata, spec }) =>
          `${metadata.name}:${spec.containers[0].ports.find(({ name }) => name === port)?.containerPort}`,
      );
    }
    const [{ spec: service }] = all('Service');
    expect(await targets(service.selector, [], service.ports[0].targetPort)).toEqual(['crawlfleet-serve:7700']);
    const [{ spec: monitor }] = all('PodMonitor');
    const expressions = monitor.selector.matchExpressions.map(
      ({ key, operator, values }) => `${key} ${operator.toLowerCase()} (${values.join()})`,
    );
    expect(await targets(monitor.selector.matchLabels, expressions, monitor.podMetricsEndpoints[0].port)).toEqual(
      ['browser', 'fetcher', 'parser', 'scheduler'].map((role) => `crawlfleet-${role}:9464`),
    );

    expect(all('ScaledObject')).toHaveLength(3);
    for (const { spec } of all('ScaledObject')) {
      expect(all('Deployment').map(({ metadata }) => metadata.name)).toContain(spec.scaleTargetRef.name);
      expect(spec.triggers).toMatchObject([{ metadata: { ignoreNullValues: 'false' } }]);
    }
  },
);
