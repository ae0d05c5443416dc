import type { ValueType } from './settings-types.ts';

/**
 * What a change of a setting has to set off.
 * - `admission`: known URLs are checked against the rules again.
 * - `budget`: queues held by a limit are released, and a crawl that a limit ended goes on.
 * - `reach`: circuit breakers are reset, since hosts that failed may now answer.
 * - `reading`: parser threads get the setting, and `reparse` takes it.
 */
export type Effect = 'admission' | 'budget' | 'reach' | 'reading';

export const SETTING_GROUPS = ['Scope', 'Limits', 'Pace', 'Reading', 'Access'] as const;

export interface Declaration<Value = unknown, Input = unknown, Effects extends Effect = Effect> {
  /** What a form calls it, and the heading that it stands under there. */
  label: string;
  group: (typeof SETTING_GROUPS)[number];
  type: ValueType<Value, Input>;
  default: NoInfer<Value>;
  /** One line, for `--help`, forms, the OpenAPI document and docs/reference.md. */
  help: string;
  /** Sentences that only the reference adds, and the place in docs/ to which it links. */
  details?: string;
  see?: string;
  affects?: readonly Effects[];
  /**
   * Masked wherever settings are shown: whole, or by a function that keeps the harmless part of each item.
   * Its flag also takes `env:NAME`, so that it need not show in `ps`.
   */
  secret?: true | ((text: string) => string);
  /** Once set, it lets requests reach private addresses, so the API takes it only under `serve --allow-private`. */
  reachesPrivate?: true;
  /** A flag or a config file gives the path of a file, whose text is the value. */
  fromFile?: true;
}

export function setting<Value, Input, Effects extends Effect = never>(
  declaration: Declaration<Value, Input, Effects>,
): Declaration<Value, Input, NoInfer<Effects>> {
  return declaration;
}
