export { isLoopback } from './access.ts';
export { recrawlWhenFinished, sampleTour, startSampleCrawls } from './demo/crawls.ts';
export { SAMPLE_PLUGIN } from './demo/plugin.ts';
export { serveSampleWeb } from './demo/sample-web.ts';
export { startWebServer } from './server.ts';
