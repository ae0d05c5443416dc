import { inspect } from 'node:util';
import { messageOf, type Capture, type ParsedPage, type SettingsAffecting } from '@crawlfleet/model';
import { collapseSpaces, cutText, routeOptionsOf } from '@crawlfleet/reader';
import { HookLinks } from './links.ts';
import { openPluginPage } from './page.ts';
import type { HookName, Plugin } from './plugin.ts';
import { toRecord } from './record.ts';

const MAX_MESSAGE_LENGTH = 500;

export interface HookCall {
  capture: Capture;
  depth: number;
  settings: SettingsAffecting<'reading'>;
  /** Why hooks ended a thread on an earlier try at this page. They are not called again. */
  crashes: Partial<Record<HookName, string>>;
  /** Told before work is done for a hook, so that a hang is blamed on the right one. */
  onEnter: (hook: HookName) => void;
}

/** The page with its record and its chosen links. A hook that fails costs the record, and nothing else. */
export async function runHooks(plugin: Plugin, parsed: ParsedPage, call: HookCall): Promise<ParsedPage> {
  const { capture, depth, settings, crashes, onEnter } = call;
  const opened = openPluginPage(capture, depth, settings);
  const failures = new Map(Object.entries(crashes));

  async function attempt<Result>(hook: HookName, work: () => Result | Promise<Result>): Promise<Result | null> {
    if (!plugin[hook] || failures.has(hook)) return null;
    onEnter(hook);
    try {
      return await work();
    } catch (error) {
      failures.set(
        hook,
        error instanceof Error || typeof error === 'string' ? messageOf(error) : `It threw ${inspect(error)}`,
      );
      return null;
    }
  }

  // Links come first: `extract` may well remove a page's navigation from the tree that both share.
  const links = await attempt('links', async () => {
    if (parsed.nofollow) return null;
    const hookLinks = new HookLinks(opened, parsed, settings.stripParam, routeOptionsOf(capture));
    return hookLinks.resolve(await plugin.links?.(opened.page, hookLinks.found));
  });
  const data =
    failures.size > 0 ? null : await attempt('extract', async () => toRecord(await plugin.extract?.(opened.page)));
  const [dataError = null] = [...failures].map(([hook, message]) => hookError(hook, message));
  return { ...parsed, ...links, data, dataError };
}

export function hookError(hook: string, message: string): string {
  return `${hook}: ${collapseSpaces(cutText(String(message), MAX_MESSAGE_LENGTH))}`;
}
