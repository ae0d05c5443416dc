export { systemClock, type Clock } from './clock.ts';
export type { RobotsFile } from './fetch-robots.ts';
export type { Connection } from './host-gate.ts';
export { HostSession } from './host-session.ts';
export { withHttps } from './https-fallback.ts';
export { NetworkWatch } from './network-watch.ts';
export { SingleFlight } from './single-flight.ts';
export { HOST_PAUSED, MAX_PAUSE_MS, Throttle } from './throttle.ts';
export type { Failed, Host, HostLease, HostRequest, PageOptions, SendResult, SessionTools } from './types.ts';
