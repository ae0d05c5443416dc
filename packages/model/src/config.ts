import type { SettingsInput } from './settings.ts';

/** What a `--config` file holds. Paths in it are relative to the file. */
export interface Config extends SettingsInput {
  /** The crawl's name. Without one, it is named after its seeds. */
  name?: string;
  /** The URLs to start from. */
  seeds?: string | readonly string[];
}
