import fs from 'node:fs';
import { crawlfleet, FLAT_OUT, type Bench, type Figures } from './harness.ts';
import { MANUAL, serveManual } from './speed.ts';

/** CPU seconds of the commands that have ended. The embedded database runs within them. */
function childrenCpu() {
  const fields = fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

export async function markdown(bench: Bench): Promise<Figures> {
  if (!fs.existsSync(MANUAL)) return { skipped: "install Debian's postgresql-doc-15" };
  const limit = ['--max-pages', String(bench.sized(2000))];
  await bench.run(crawlfleet('crawl', await serveManual(bench), '--name', 'c', ...FLAT_OUT, ...limit));
  const before = childrenCpu();
  const { output, megabytes } = await bench.run(crawlfleet('export', 'c', '--state', 'done', '--with', 'markdown'));
  const cpu = childrenCpu() - before;
  const rows = output.trim().split('\n');
  return {
    pages: rows.length,
    'without Markdown': rows.filter((line) => !JSON.parse(line).markdown).length,
    'CPU ms a page': (1000 * cpu) / rows.length,
    'peak MB': megabytes,
  };
}
