import type http from 'node:http';
import { markup, reply, serveSite, text, type Route } from '../support/site.ts';
import { PAGES, type Edit } from './steps.ts';

/** What a page is between two edits. Its title names it. */
export interface Version {
  title: string;
  body: string;
  links: number[];
}

interface Page {
  version?: Version;
  movedTo?: number;
  isBroken?: boolean;
}

/** A small site that changes, goes away, and can keep a request waiting. Its pages are `/0`, `/1` and so on. */
export class ChangingSite {
  readonly pages: Page[] = Array.from({ length: PAGES }, () => ({}));
  readonly versions = new Map<string, Version>();
  /** The pages that it has answered for, until someone clears this. */
  readonly asked = new Set<number>();
  /** For each page, all that it has ever been served as leading to, and what that adds to the depth. */
  readonly served = this.pages.map(() => new Map<number, number>());
  /** And those that were asked for while it was away. */
  readonly missed = new Set<number>();
  #forbidden: number[] = [];
  #earlierCopies: number[][] = [];
  #wasRobotsMissed = false;
  #outage = { answer: 502 as 502 | 'none', requests: 0 };
  #hold: { requests: number; reached: (answer: () => void) => void } | undefined;

  async serve() {
    const robots: Route = (...args) =>
      text(`User-agent: *\n${this.#forbidden.map((page) => `Disallow: /${page}\n`).join('')}`, 'text/plain')(...args);
    const page: Route = (response, request, visit) => {
      const answer = () => this.#routeOf(request)(response, request, visit);
      if (this.#hold && --this.#hold.requests === 0) this.#hold.reached(answer);
      else answer();
    };
    return serveSite({ '/robots.txt': this.#unlessAway(robots), '*': this.#unlessAway(page) });
  }

  edit(edit: Edit): void {
    const { page } = edit;
    if (edit.to === 'edited') {
      const title = `Page ${page} v${this.versions.size}`;
      const body = `${markup(title, ...edit.links.map((link) => `/${link}`))}<h1>${title}</h1>`;
      this.pages[page] = { version: { title, body, links: edit.links } };
      this.versions.set(title, this.pages[page].version!);
    } else if (edit.to === 'moved') this.pages[page] = { movedTo: edit.target };
    else if (edit.to === 'removed') this.pages[page] = {};
    else this.pages[page].isBroken = edit.to === 'broken';
  }

  /** What robots.txt forbids. An earlier copy may stand in for a file that was unreachable (RFC 9309 §2.4). */
  get robotsCopies(): number[][] {
    return [this.#forbidden, ...(this.#wasRobotsMissed ? this.#earlierCopies : [])];
  }

  forbid(pages: number[]): void {
    [this.#earlierCopies, this.#forbidden, this.#wasRobotsMissed] = [this.robotsCopies, pages, false];
  }

  goAway(answer: 502 | 'none', requests: number): void {
    this.#outage = { answer, requests };
  }

  /** Keeps the nth request for a page from now waiting, and gives the function that answers it. */
  hold(requests: number): Promise<() => void> {
    return new Promise((reached) => (this.#hold = { requests, reached }));
  }

  stopHolding(): void {
    this.#hold = undefined;
  }

  #unlessAway(route: Route): Route {
    return (response, request, visit) => {
      if (this.#outage.requests-- <= 0) return route(response, request, visit);
      if (request.url === '/robots.txt') this.#wasRobotsMissed = true;
      else this.missed.add(Number(request.url!.slice(1)));
      if (this.#outage.answer === 502) reply(502)(response, request, visit);
      else response.destroy();
    };
  }

  #routeOf({ url, headers }: http.IncomingMessage): Route {
    const page = Number(url!.slice(1));
    if (!this.pages[page] || url === '/') return reply(404);
    const { version, movedTo, isBroken } = this.pages[page];
    this.asked.add(page);
    if (isBroken) return reply(500);
    if (movedTo !== undefined) {
      this.served[page].set(movedTo, 0);
      return reply(301, { location: `/${movedTo}` });
    }
    if (!version) return reply(404);
    for (const link of version.links) this.served[page].set(link, this.served[page].get(link) ?? 1);
    const etag = `"${version.title.replaceAll(' ', '-')}"`;
    return headers['if-none-match'] === etag ? reply(304, { etag }) : text(version.body, 'text/html', { etag });
  }
}
