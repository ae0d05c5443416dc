import { onTestFinished } from 'vitest';
import { GeneratedWeb } from './generated-web.mjs';

let webs = 0;

/** Its hosts are names under `.localhost`, each a domain of its own, unless a `network` is given. */
export async function serveWeb(options: ConstructorParameters<typeof GeneratedWeb>[0]) {
  const number = ++webs;
  const nameOf = options.network ? null : (host: number) => `web${number}-${host}.localhost`;
  const web = await new GeneratedWeb({ nameOf, ...options }).listen();
  onTestFinished(() => web.close());
  return web;
}

/** In the form of `GeneratedWeb.expected`. */
export function titlesAndDepths(rows: { url: string; state: string; title: string | null; depth: number }[]) {
  return Object.fromEntries(
    rows.filter(({ state }) => state === 'done').map(({ url, title, depth }) => [url, { title, depth }]),
  );
}
