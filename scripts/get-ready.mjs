// Installs and builds, where that is needed; arguments name more tasks of turbo.json.
// It imports only Node's own modules, and leaves standard output alone.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const root = path.join(import.meta.dirname, '..');

function readJson(...parts) {
  const file = path.join(root, ...parts);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
}

function isInstalled() {
  return Object.entries(readJson('package-lock.json').packages).every(
    ([folder, { version, link, optional, devOptional }]) => {
      if (optional || devOptional || !folder.includes('node_modules')) return true;
      const installed = readJson(folder, 'package.json');
      return link ? installed : installed?.version.replace(/^v/, '') === version;
    },
  );
}

/** Runs a script of Node's, and shows what it printed only if it fails. */
function runQuietly(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  if (status === 0) return;
  console.error(stdout + stderr);
  process.exit(1);
}

if (!isInstalled()) {
  console.error('Installing dependencies...');
  // During `npm install --global GIT_URL`, npm's settings for that install arrive here through the environment.
  const here = ['--global=false', '--location=project', `--prefix=${root}`, '--install-links=false', '--dry-run=false'];
  runQuietly(
    process.env.npm_execpath,
    'install',
    '--no-save',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    ...here,
  );
}
if (!fs.existsSync(path.join(root, 'dist'))) console.error('Building...');
runQuietly('scripts/turbo.mjs', 'build', ...process.argv.slice(2), '--output-logs=errors-only');
