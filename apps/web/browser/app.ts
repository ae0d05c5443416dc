// Keeps the server's pages live. Everything but the charts works without it.
import { Idiomorph } from 'idiomorph';
import { drawCharts } from './charts.ts';

const REFRESH_MS = 1500;

async function refresh(): Promise<void> {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(10_000) });
  if (response.redirected || response.status === 404) return location.assign(response.url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
  for (const region of document.querySelectorAll('[data-live]')) {
    const replacement = fresh.getElementById(region.id);
    if (replacement) await Idiomorph.morph(region, replacement);
  }
}

async function keepLive(): Promise<void> {
  const offline = document.getElementById('offline');
  for (;;) {
    await drawCharts().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (document.hidden) continue;
    const isLive = await refresh().then(
      () => true,
      () => false,
    );
    if (offline) offline.hidden = isLive;
  }
}

document.addEventListener('submit', (event) => {
  const question = event.submitter?.dataset['confirm'];
  if (question && !confirm(question)) event.preventDefault();
});

if (document.querySelector('[data-live]')) void keepLive();
