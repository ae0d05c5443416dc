import type { Config } from '@crawlfleet/model';

/** Gives a `--config` module its types. */
export function defineConfig(config: Config): Config {
  return config;
}
