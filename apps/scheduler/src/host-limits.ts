import type { Candidate } from '@crawlfleet/frontier';
import { hostLimitAt, type Progress } from '@crawlfleet/rules';

type Host = Pick<Candidate, 'domain' | 'domainLeases' | 'address' | 'addressLeases'>;

/** Keeps one round's offers within `--hosts-per-domain` and `--hosts-per-address`. */
export class HostLimits {
  readonly #byDomain = new Map<string, number>();
  readonly #byAddress = new Map<string, number>();

  areFull({ settings }: Progress, { domain, domainLeases, address, addressLeases }: Host): boolean {
    if (domainLeases + (this.#byDomain.get(domain) ?? 0) >= settings.hostsPerDomain) return true;
    if (address === null) return false;
    return addressLeases + (this.#byAddress.get(address) ?? 0) >= (hostLimitAt(address, settings) ?? Infinity);
  }

  add({ domain, address }: Pick<Host, 'domain' | 'address'>): void {
    this.#byDomain.set(domain, (this.#byDomain.get(domain) ?? 0) + 1);
    if (address !== null) this.#byAddress.set(address, (this.#byAddress.get(address) ?? 0) + 1);
  }
}
