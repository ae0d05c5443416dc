// Pages of a site have most of their links in common, and a message between threads would copy each of them again.
// Sent as numbers, a URL is copied once, and is one string that is hashed once.
import type { Reading, SharedLinks } from './task.ts';

/** Leaves the pages without links. */
export function takeLinks(readings: Reading[]): SharedLinks {
  const placeOf = new Map<string, number>();
  const places = readings.map((reading) => {
    if (!('page' in reading)) return [];
    const { links } = reading.page;
    reading.page.links = [];
    return links.map((url) => placeOf.get(url) ?? placeOf.set(url, placeOf.size).size - 1);
  });
  return { urls: [...placeOf.keys()], places };
}

export function restoreLinks(readings: Reading[], { urls, places }: SharedLinks): void {
  for (const [index, reading] of readings.entries()) {
    if ('page' in reading) reading.page.links = places[index]!.map((place) => urls[place]!);
  }
}
