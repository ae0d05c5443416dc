import { MAX_HEAP_MB } from './limits.ts';

/** Whatever CDP does not intercept goes to a proxy that cannot be resolved, as no name or address can. */
const NO_NETWORK = [
  '--proxy-server=http://proxy.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--disable-quic',
  // Chrome reads the first, and its headless shell the second.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--block-new-web-contents',
];

const NO_EXTRAS = [
  '--no-first-run',
  '--disable-background-networking',
  '--disable-breakpad',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-default-apps',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-sync',
  '--disable-gpu',
  '--deny-permission-prompts',
  '--mute-audio',
  '--password-store=basic',
  '--use-mock-keychain',
  // Containers give /dev/shm 64 MB.
  '--disable-dev-shm-usage',
];

const FULL_SPEED = [
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-ipc-flooding-protection',
  '--disable-hang-monitor',
  // A hidden tab has no display to keep time for it. Without this it gets no animation frames at all.
  '--disable-frame-rate-limit',
];

const DISABLED_FEATURES = [
  // These would use the local network, or ask for another URL than the job's.
  'MediaRouter',
  'WebRtcHideLocalIpsWithMdns',
  'HttpsUpgrades',
  'HttpsFirstBalancedModeAutoEnable',
  'Prerender2',
  // The address guard decides this, and the browser knows no addresses.
  'LocalNetworkAccessChecks',
  // With it, a preflighted request that is redirected fails under interception.
  'AvoidCorsURLLoaderRestartOnRedirect',
  // A frame in a process of its own would not get page/watch.ts.
  'IsolateSandboxedIframes',
  // These build a new process, frame or view for each page of a tab.
  'BackForwardCache',
  'ProactivelySwapBrowsingInstance',
  'RenderDocument',
  'SpareRendererForSitePerProcess',
  // Chrome's own toolbar, drawn as web pages in further processes for each tab.
  'InitialWebUI',
  'PreloadTopChromeWebUI',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
  // Work that only a person would gain from.
  'PaintHolding',
  'OptimizationHints',
  'Translate',
];

export function browserFlags(profile: string): string[] {
  return [
    '--headless',
    '--remote-debugging-pipe',
    `--user-data-dir=${profile}`,
    `--js-flags=--max-old-space-size=${MAX_HEAP_MB}`,
    `--disable-features=${DISABLED_FEATURES.join(',')}`,
    ...NO_NETWORK,
    ...NO_EXTRAS,
    ...FULL_SPEED,
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    // Chromium opens hidden tabs only beside an ordinary one.
    'about:blank',
  ];
}
