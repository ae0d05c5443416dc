export { isLoopback } from './access.ts';
export { serveSampleWeb } from './demo/sample-web.ts';
export { startWebServer } from './server.ts';
