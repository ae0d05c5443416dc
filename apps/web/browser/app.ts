// Keeps the server's pages live. Everything but the charts works without it.
import { drawCharts } from './charts.ts';
import { hasPosted, watchForms } from './forms.ts';
import { keepingPlace, updateRegions } from './live.ts';
import { dropOldNotices } from './notices.ts';

const REFRESH_MS = 1500;

async function refresh(): Promise<void> {
  const response = await fetch(location.href, {
    headers: { accept: 'text/html', 'x-live-update': '1' },
    signal: AbortSignal.timeout(10_000),
  });
  if (response.redirected || response.status === 404 || response.status === 401) {
    // After Delete the page is gone before the form is answered, and to reload it would cancel that answer.
    if (!hasPosted()) location.reload();
    return;
  }
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  updateRegions(new DOMParser().parseFromString(await response.text(), 'text/html'));
  dropOldNotices();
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
    if (offline) keepingPlace(() => (offline.hidden = isLive));
  }
}

// A page that answered a refused form takes the address of its ordinary version, for updates and for a reload.
const address = document.querySelector<HTMLElement>('[data-address]')?.dataset['address'];
if (address) history.replaceState(null, '', address);

watchForms();
if (document.querySelector('[data-live]')) void keepLive();
