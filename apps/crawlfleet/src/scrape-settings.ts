import type { SettingName } from '@crawlfleet/model';

/** The settings that mean something for one page that is not stored. */
export const SCRAPE_SETTINGS = [
  'stripParam',
  'keepTrackingParams',
  'delay',
  'timeout',
  'retries',
  'accept',
  'maxSize',
  'documents',
  'maxDocumentSize',
  'encoding',
  'extract',
  'content',
  'drop',
  'plugin',
  'pluginTimeout',
  'render',
  'waitFor',
  'click',
  'action',
  'userAgent',
  'contact',
  'ignoreRobots',
  'allowPrivate',
  'allowAddress',
  'ca',
  'insecure',
  'proxy',
  'header',
  'cookie',
  'cookieFile',
] as const satisfies SettingName[];

export const SCRAPE_EXTRAS = ['text', 'metadata', 'links'] as const;
