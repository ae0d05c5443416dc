export { isLoopback } from './access.ts';
export { startCrawl } from './actions.ts';
export type { Context } from './context.ts';
export { serveSampleWeb } from './demo/sample-web.ts';
export { startWebServer } from './server.ts';
