import { onTestFinished } from 'vitest';
import { GeneratedWeb } from './generated-web.mjs';

let webs = 0;

export async function serveWeb(options: ConstructorParameters<typeof GeneratedWeb>[0]) {
  const web = await new GeneratedWeb({ network: `127.${10 + webs++}`, ...options }).listen();
  onTestFinished(() => web.close());
  return web;
}

/** In the form of `GeneratedWeb.expected`. */
export function titlesAndDepths(rows: { url: string; state: string; title: string | null; depth: number }[]) {
  return Object.fromEntries(
    rows.filter(({ state }) => state === 'done').map(({ url, title, depth }) => [url, { title, depth }]),
  );
}
