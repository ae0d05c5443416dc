// A socket reaches only its own machine, so on a network share a living owner's lock looks like a dead one's.
// The owner therefore also names its machine in a file, which other machines respect.
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { codeOf, CrawlfleetError } from '@crawlfleet/model';

const FILE = 'open-on';
const ON_SHARE = 'share';

/** Linux's numbers for file systems that several machines may mount, as in statfs(2). */
const SHARED_FILE_SYSTEMS = new Set(
  Object.values({
    nfs: 0x6969,
    smb: 0x517b,
    smb2: 0xfe534d42,
    cifs: 0xff534d42,
    fuse: 0x65735546,
    ceph: 0x00c36400,
    v9fs: 0x01021997,
    afs: 0x5346414f,
    kafs: 0x6b414653,
    lustre: 0x0bd00bd0,
    gpfs: 0x47504653,
    beegfs: 0x19830326,
    gfs2: 0x01161970,
    ocfs2: 0x7461636f,
    vboxsf: 0x786f4256,
  }),
);

/** Other systems have no fixed numbers, so there any folder may be shared. */
function mayBeShared(dataDir: string): boolean {
  return process.platform !== 'linux' || SHARED_FILE_SYSTEMS.has(fs.statfsSync(dataDir).type >>> 0);
}

/**
 * Throws if another machine may have the folder open. When both saw a local disk, the other name is that of a
 * container which has ended, or the disk has moved.
 */
export function refuseIfOpenElsewhere(dataDir: string): void {
  const file = path.join(dataDir, FILE);
  let text: string;
  try {
    text = fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return;
    throw error;
  }
  const [machine, place] = text.split('\n');
  if (machine === hostname() || (place !== ON_SHARE && !mayBeShared(dataDir))) return;
  throw new CrawlfleetError(
    'data_dir_in_use',
    `${dataDir} is open on ${machine ? `the machine "${machine}"` : 'another machine'}, and two machines would corrupt it: use Postgres to share crawls. If crawlfleet no longer runs there, remove ${file}.`,
  );
}

/** Marks the folder as open on this machine, and returns what undoes that. The caller holds the folder's lock. */
export function lockForMachine(dataDir: string): () => void {
  const file = path.join(dataDir, FILE);
  const text = `${hostname()}\n${mayBeShared(dataDir) ? ON_SHARE : 'local'}\n`;
  const release = (): void => fs.rmSync(file, { force: true });
  try {
    // Left empty by a power cut, the file would seem to be another machine's.
    fs.writeFileSync(file, text, { flag: 'wx', flush: true });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') {
      release();
      throw error;
    }
    refuseIfOpenElsewhere(dataDir);
    fs.writeFileSync(file, text, { flag: 'r+' });
  }
  return release;
}
