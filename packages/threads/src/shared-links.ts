// A site's pages have most links in common. A message between threads copies a string each time it occurs, but an
// object only once, so pages name their links by their places in one list.

export interface SharedLinks {
  urls: string[];
  places: number[];
}

export class LinkTable {
  readonly #urls: string[] = [];
  readonly #places = new Map<string, number>();

  share(links: string[]): SharedLinks {
    return { urls: this.#urls, places: links.map((url) => this.#places.get(url) ?? this.#add(url)) };
  }

  #add(url: string): number {
    this.#places.set(url, this.#urls.length);
    return this.#urls.push(url) - 1;
  }
}

export const linksOf = ({ urls, places }: SharedLinks): string[] => places.map((place) => urls[place]!);
