import { inspect } from 'node:util';
import { messageOf, type HookFacts, type ParsedPage, type SettingsAffecting } from '@crawlfleet/model';
import { collapseSpaces, cutText } from '@crawlfleet/reader';
import { strippedParams } from '@crawlfleet/url';
import type { PageDocument } from '../document.ts';
import { extendChain } from './chain.ts';
import { HookLinks, type PageLinks } from './links.ts';
import { pluginPageOf } from './page.ts';
import type { HookName, Plugin } from './plugin.ts';
import { toRecord } from './record.ts';

const MAX_MESSAGE_LENGTH = 500;

interface HookCall extends HookFacts {
  settings: SettingsAffecting<'reading'>;
  /** Told before work is done for a hook, so that a hang is blamed on the right one. It throws if the hook must not run. */
  enter: (hook: HookName) => void;
}

/** The page with its record and its chosen links. A hook that fails costs the record, and nothing else. */
export async function runHooks(
  load: () => Promise<Plugin>,
  document: PageDocument,
  parsed: ParsedPage,
  { settings, enter, ...facts }: HookCall,
): Promise<ParsedPage> {
  const page = pluginPageOf(document, facts);
  let culprit: HookName | 'plug-in' = 'links';
  let links: PageLinks | undefined;
  try {
    // Loading counts towards the first hook's limits.
    enter('links');
    culprit = 'plug-in';
    const plugin = await load();
    // Links come first: `extract` may well remove a page's navigation from the tree that both share.
    culprit = 'links';
    if (plugin.links && !parsed.nofollow) {
      const hookLinks = new HookLinks(document, parsed, strippedParams(settings));
      links = hookLinks.resolve(await plugin.links(page, hookLinks.found));
    }
    enter((culprit = 'extract'));
    const data = toRecord(await plugin.extract?.(page));
    return extendChain(document, { ...parsed, ...links, data }, facts.chain);
  } catch (error) {
    const message =
      error instanceof Error || typeof error === 'string' ? messageOf(error) : `It threw ${inspect(error)}`;
    const dataError = `${culprit}: ${collapseSpaces(cutText(String(message), MAX_MESSAGE_LENGTH))}`;
    return extendChain(document, { ...parsed, ...links, data: null, dataError }, facts.chain);
  }
}
