import { createHash, hash } from 'node:crypto';
import { siteOf } from './domain.ts';
import { seedUrlOf } from './seed-reference.ts';
import { hostOf, withoutFragment } from './url.ts';

/** A crawl's name from its seeds: one of their hosts, and a digest that ignores their order and repeats. */
export class AutomaticName {
  readonly #digests: number[] = [];
  #smallestUrl: string | undefined;

  add(seed: string): void {
    const normalUrl = withoutFragment(seedUrlOf(seed));
    this.#digests.push(Number.parseInt(hash('sha256', normalUrl).slice(0, 13), 16));
    if (this.#smallestUrl === undefined || normalUrl < this.#smallestUrl) this.#smallestUrl = normalUrl;
  }

  toString(): string {
    const distinct = Float64Array.from(this.#digests)
      .sort()
      .filter((digest, at, all) => digest !== all[at - 1]);
    const site = this.#smallestUrl === undefined ? '' : siteOf(hostOf(this.#smallestUrl));
    const label =
      site
        .replace(/[^a-z\d.]+/g, '-')
        .slice(0, 60)
        .replace(/^[.-]+|[.-]+$/g, '') || 'crawl';
    return `${label}-${createHash('sha256').update(distinct).digest('hex').slice(0, 10)}`;
  }
}
