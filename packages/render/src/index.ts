export { findBrowser } from './find-browser.ts';
export type { PageRequest, PageResponse, RenderJob, RenderResult, RequestedUrl, RequestType } from './job.ts';
export { Renderer, type RendererOptions } from './renderer.ts';
