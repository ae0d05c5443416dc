import dns from 'node:dns/promises';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '@crawlfleet/model';
import { LRUCache } from 'lru-cache';
import { FetchError } from './failures.ts';

/** Where names are looked up. By default, wherever this machine looks them up. */
export interface NameSources {
  servers?: string[];
  hostsFile?: string;
  systemLookup?: (host: string) => Promise<string[]>;
}

interface Answer {
  /** Empty when the name does not exist. */
  addresses: string[];
  ttl: number;
  /** The answer with both families, if one was late. */
  complete?: Promise<Answer>;
}

/** The preferred one first. */
type Families = [4, 6] | [6, 4];

const MAX_NAMES = 50_000;
const MIN_TTL = 30_000;
const MAX_TTL = 3_600_000;
const DEFAULT_TTL = 60_000;
const QUERY_TIMEOUT = 2500;
// RFC 8305 §3. Some DNS servers never answer for one family.
const RESOLUTION_DELAY = 50;
const BRIEF_WAIT = 1000;
const HOSTS_FILE = process.platform === 'win32' ? 'C:\\Windows\\System32\\drivers\\etc\\hosts' : '/etc/hosts';
// After these errors getaddrinfo is tried too, as it has other sources. After a timeout it would only block a thread.
const WORTH_ASKING_SYSTEM = new Set(['ENOTFOUND', 'ENODATA', 'ECONNREFUSED', 'EREFUSED', 'EBADNAME']);

/** Looks names up through c-ares, because getaddrinfo has two threads and dead names block them. */
export class Resolver {
  readonly #ares = new dns.Resolver({ timeout: QUERY_TIMEOUT, tries: 2 });
  readonly #answers = new LRUCache<string, string[]>({ max: MAX_NAMES });
  readonly #slowNames = new LRUCache<string, true>({ max: MAX_NAMES });
  readonly #pending = new Map<string, Promise<string[]>>();
  readonly #hostsFile: string;
  readonly #systemLookup: (host: string) => Promise<string[]>;
  #machine: { listedNames: Set<string>; families: Families; readAt: number } | undefined;

  constructor({ servers, hostsFile = HOSTS_FILE, systemLookup = getaddrinfo }: NameSources = {}) {
    if (servers) this.#ares.setServers(servers);
    this.#hostsFile = hostsFile;
    this.#systemLookup = systemLookup;
  }

  /** At least one address, or a FetchError. */
  async resolve(host: string): Promise<string[]> {
    if (net.isIP(host)) return [host];
    // RFC 6761 §6.3.
    if (/(?:^|\.)localhost\.?$/.test(host)) return ['127.0.0.1', '::1'];
    const addresses = this.#answers.get(host) ?? (await (this.#pending.get(host) ?? this.#refresh(host)));
    if (addresses.length === 0) throw new FetchError('unreachable', 'dns_not_found', `DNS has no address for ${host}.`);
    return addresses;
  }

  /** Behind a proxy this machine may have no DNS at all, so no answer within a second counts as no address. */
  async resolveIfQuick(host: string): Promise<string[]> {
    if (this.#slowNames.has(host) && !this.#answers.has(host)) return [];
    const addresses = await Promise.race([this.resolve(host).catch(() => []), sleep(BRIEF_WAIT, null, { ref: false })]);
    if (addresses === null) this.#slowNames.set(host, true, { ttl: DEFAULT_TTL });
    return addresses ?? [];
  }

  close(): void {
    this.#ares.cancel();
  }

  #refresh(host: string): Promise<string[]> {
    const lookup = this.#lookUp(host)
      .then(({ addresses, ttl, complete }) => {
        this.#answers.set(host, addresses, { ttl });
        void complete?.then((both) => this.#answers.set(host, both.addresses, { ttl: both.ttl }));
        return addresses;
      })
      .finally(() => this.#pending.delete(host));
    this.#pending.set(host, lookup);
    return lookup;
  }

  async #lookUp(host: string): Promise<Answer> {
    const { listedNames, families } = this.#readMachine();
    const name = host.replace(/\.$/, '');
    const isLocal = listedNames.has(name) || !name.includes('.') || name.endsWith('.local');
    let code: string | undefined;
    if (!isLocal) {
      const answer = await this.#queryBoth(host, families);
      if (answer.addresses.length > 0) return answer;
      const codes = answer.errors.map(codeOf);
      code = codes.find((each) => each !== 'ENODATA') ?? codes[0];
      if (codes.length > 0 && !WORTH_ASKING_SYSTEM.has(code ?? '')) throw lookupError(host, code);
    }
    try {
      return { addresses: await this.#systemLookup(listedNames.has(name) ? name : host), ttl: DEFAULT_TTL };
    } catch (error) {
      const isMissing = [code, codeOf(error)].some((reason) => reason === 'ENOTFOUND' || reason === 'ENODATA');
      if (isMissing) return { addresses: [], ttl: DEFAULT_TTL };
      throw lookupError(host, codeOf(error));
    }
  }

  /** Asks for both families at once. The preferred one is waited for, and comes first. */
  async #queryBoth(host: string, families: Families): Promise<Answer & { errors: unknown[] }> {
    const ask = (family: 4 | 6) =>
      this.#query(host, family).then(
        (answer) => ({ ...answer, errors: [] }),
        (error: unknown) => ({ addresses: [], ttl: MAX_TTL, errors: [error] }),
      );
    const queries = [ask(families[0]), ask(families[1])] as const;
    const complete = Promise.all(queries).then(([one, other]) => ({
      addresses: [...one.addresses, ...other.addresses],
      ttl: Math.min(one.ttl, other.ttl),
      errors: [...one.errors, ...other.errors],
    }));
    const preferred = await queries[0];
    if (preferred.addresses.length > 0)
      return Promise.race([complete, sleep(RESOLUTION_DELAY, { ...preferred, complete })]);
    return codeOf(preferred.errors[0]) === 'ENOTFOUND' ? preferred : complete;
  }

  async #query(host: string, family: 4 | 6): Promise<Answer> {
    const records = await this.#ares[`resolve${family}`](host, { ttl: true });
    const ttl = Math.min(MAX_TTL, ...records.map((record) => record.ttl * 1000));
    return { addresses: records.map(({ address }) => address), ttl: Math.max(MIN_TTL, ttl) };
  }

  #readMachine(): { listedNames: Set<string>; families: Families } {
    const now = performance.now();
    if (!this.#machine || now - this.#machine.readAt > DEFAULT_TTL) {
      this.#machine = { listedNames: namesIn(this.#hostsFile), families: hasOnlyIpv6() ? [6, 4] : [4, 6], readAt: now };
    }
    return this.#machine;
  }
}

function lookupError(host: string, code: string | undefined): FetchError {
  return code === 'ETIMEOUT'
    ? new FetchError('unreachable', 'dns_timeout', `The DNS server did not answer in time for ${host}.`)
    : new FetchError('unreachable', 'dns_failed', `The DNS lookup of ${host} failed (${code}).`);
}

async function getaddrinfo(host: string): Promise<string[]> {
  return (await dns.lookup(host, { all: true })).map(({ address }) => address);
}

function namesIn(hostsFile: string): Set<string> {
  try {
    return new Set(fs.readFileSync(hostsFile, 'latin1').toLowerCase().replace(/#.*/g, '').split(/\s+/));
  } catch {
    return new Set();
  }
}

function hasOnlyIpv6(): boolean {
  try {
    const outward = Object.values(os.networkInterfaces()).flatMap(
      (all) => all?.filter(({ internal }) => !internal) ?? [],
    );
    return outward.length > 0 && outward.every(({ family }) => family === 'IPv6');
  } catch {
    // Sandboxes that forbid netlink sockets cannot list their interfaces.
    return false;
  }
}
