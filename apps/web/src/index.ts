export { isLoopback } from './access.ts';
export { SAMPLE_PLUGIN } from './demo/plugin.ts';
export { serveSampleWeb } from './demo/sample-web.ts';
export { startWebServer } from './server.ts';
