// Programs that some tests need, on PATH or where .ci/run installs them.
import fs from 'node:fs';
import path from 'node:path';

const INSTALLED = '/opt/crawlfleet-tools';
const PROGRAMS = {
  'node-24': 'nodejs/bin/node',
  weed: 'seaweedfs/bin/weed',
  kubectl: 'infra/bin/kubectl',
  helm: 'helm/bin/helm',
  'kube-apiserver': 'kubernetes/bin/kube-apiserver',
  etcd: 'kubernetes/bin/etcd',
  prometheus: 'prometheus/usr/bin/prometheus',
  promtool: 'prometheus/usr/bin/promtool',
  'docker-compose': 'infra/bin/docker-compose',
};

export const TOOLS = [...Object.keys(PROGRAMS), 'systemd-analyze', 'pgbouncer', 'runc'];

export function toolPath(name: string): string | undefined {
  const onPath = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin'].map((folder) =>
    path.join(folder, name),
  );
  return [...(name in PROGRAMS ? [path.join(INSTALLED, PROGRAMS[name])] : []), ...onPath].find((file) =>
    fs.existsSync(file),
  );
}

export const chromiumPath = process.env.CHROMIUM ?? toolPath('chromium') ?? toolPath('chromium-browser');
export const hasChromium = chromiumPath !== undefined;

/** Tests that make mounts or network namespaces need both. */
export const isLinuxRoot = process.platform === 'linux' && process.getuid?.() === 0;

/** Under CI=true a missing program is a failure, so that no test is skipped there unseen. */
export function reportMissing(what: string, advice: string): void {
  if (process.env.CI === 'true') throw new Error(`The tests need ${what}. ${advice}`);
  console.warn(`Skipping the tests that need ${what}. ${advice}`);
}
