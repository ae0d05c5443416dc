// All that needs parse5 or cheerio, which a plain crawl never loads.
export { PageDocument } from './document.ts';
export { exportedContent, withMetadata } from './exported-content.ts';
export { selectFields } from './fields/select.ts';
export { fingerprintOf } from './fingerprint.ts';
export { runHooks } from './plugins/run-hooks.ts';
export { fillForm } from './forms/fill-form.ts';
export { fillLoginForm, hasLoginForm, offersSignOut } from './forms/login-form.ts';
