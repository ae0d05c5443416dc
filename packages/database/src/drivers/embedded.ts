import fs from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import { CrawlfleetError, messageOf, type Log } from '@crawlfleet/model';
import type { Database } from '../database.ts';
import { databaseOver, ignore, type Connection, type Driver } from './connection.ts';
import { checkFormat, createDatabaseFolder, databaseFolder } from './data-folder.ts';
import { diskFull, isDiskFull } from './disk-full.ts';
import { lockOrConnect } from './folder-lock.ts';
import { connectToOwner, OwnerLeftError } from './lock-client.ts';
import { serveClient } from './lock-owner.ts';
import { startPglite } from './pglite.ts';
import { fillReserve, releaseReserveIfFull } from './reserve.ts';
import { checkpointIfDue, vacuumTables } from './vacuum.ts';

const MAINTENANCE_MS = 2000;

/** Opens a data folder's database. The lock's owner runs it; other processes connect to it, and take over if it exits. */
export async function openEmbedded(givenDir: string, create: boolean, log: Log): Promise<Driver> {
  const dataDir = path.resolve(givenDir);
  if (!create && !fs.existsSync(databaseFolder(dataDir))) {
    throw new CrawlfleetError('no_data', `There are no crawls in ${dataDir}: start one, or say where they are.`);
  }
  let current: Promise<Driver> | undefined = attach(dataDir, log);
  await current;
  const connecting = new Set<Promise<Connection>>();

  async function connect(): Promise<Connection> {
    for (;;) {
      const driver = (current ??= attach(dataDir, log));
      let attached: Driver | undefined;
      try {
        attached = await driver;
        return await attached.connect();
      } catch (error) {
        if (current === driver) current = undefined;
        await attached?.close();
        if (!(error instanceof OwnerLeftError)) throw error;
      }
    }
  }

  return {
    connect() {
      const connection = connect().finally(() => connecting.delete(connection));
      connecting.add(connection);
      return connection;
    },
    async close() {
      await Promise.allSettled(connecting);
      await (await current)?.close();
    },
  };
}

async function attach(dataDir: string, log: Log): Promise<Driver> {
  try {
    fs.mkdirSync(dataDir, { recursive: true });
    // Even the lock needs room.
    releaseReserveIfFull(dataDir);
    return await ownOrConnect(dataDir, log);
  } catch (error) {
    if (isDiskFull(error)) throw diskFull(dataDir);
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new CrawlfleetError('data_dir_unusable', `${dataDir} cannot be used as the data folder (${error.message}).`);
  }
}

async function ownOrConnect(dataDir: string, log: Log): Promise<Driver> {
  const clients = new Set<Socket>();
  let leaving = false;
  let started: Promise<Driver> | undefined;
  const lock = await lockOrConnect(dataDir, (socket) => {
    clients.add(socket.on('close', () => clients.delete(socket)));
    // A client that gets no connection waits until its socket closes, and then tries to take the lock itself.
    serveClient(socket, async () => {
      const pglite = await started?.catch(ignore);
      return leaving ? undefined : pglite?.connect();
    });
  });
  if (lock instanceof Socket) return connectToOwner(lock, dataDir);

  const release = (): void => {
    lock.release();
    for (const client of clients) client.destroy();
  };
  started = start(dataDir);
  const pglite = await started.catch((error: unknown) => {
    release();
    throw error;
  });

  let maintenance: Promise<void> | undefined;
  const timer = setInterval(() => {
    maintenance ??= maintain(pglite, dataDir)
      .catch((error: unknown) => log.warn({ reason: messageOf(error) }, 'could not maintain the database'))
      .finally(() => (maintenance = undefined));
  }, MAINTENANCE_MS);

  return {
    connect: () => pglite.connect(),
    async close() {
      leaving = true;
      clearInterval(timer);
      await maintenance;
      await pglite.close();
      try {
        fillReserve(dataDir);
      } finally {
        release();
      }
    },
  };
}

async function start(dataDir: string): Promise<Driver> {
  const folder = databaseFolder(dataDir);
  const pglite = await startPglite(folder, async () => {
    if (!fs.existsSync(folder)) await createDatabaseFolder(folder);
    checkFormat(folder);
    // Postgres refuses to start if a power cut or a full disk left this empty. The folder's lock does its job.
    fs.rmSync(path.join(folder, 'postmaster.pid'), { force: true });
  });
  try {
    await checkRoom(databaseOver(pglite, true), dataDir);
    return pglite;
  } catch (error) {
    await pglite.close();
    throw error;
  }
}

async function maintain(pglite: Driver, dataDir: string): Promise<void> {
  const sql = databaseOver(pglite, true);
  if (await checkRoom(sql, dataDir)) await vacuumTables(sql);
  await checkpointIfDue(sql);
}

/** Says whether the disk has room, and keeps the database read-only while it has none. */
function checkRoom(database: Database, dataDir: string): Promise<boolean> {
  return database.session(async (sql) => {
    // Waits for a statement that is still running, which would use up the reserve as soon as it is given up.
    await sql.query('select');
    const full = releaseReserveIfFull(dataDir);
    if (!full) fillReserve(dataDir);
    await sql.query(`set default_transaction_read_only = ${full}`);
    return !full;
  });
}
