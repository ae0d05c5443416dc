import { parseAction, UsageError, type SettingName, type Settings } from '@crawlfleet/model';
import { parseSpec } from './fields/spec.ts';

function refuseIf(fault: string | null, selector: string, setting: SettingName): void {
  if (fault !== null) throw new UsageError('bad_selector', `"${selector}" is not a CSS selector: ${fault}.`, setting);
}

async function checkSelector(selector: string, setting: SettingName): Promise<void> {
  const { selectorFault } = await import('./fields/select.ts');
  refuseIf(selectorFault(selector), selector, setting);
}

export async function checkExtract(specs: string[]): Promise<void> {
  const fields = specs.map(parseSpec);
  const names = new Set<string>();
  for (const { name, selector } of fields) {
    if (names.has(name)) {
      throw new UsageError(
        'bad_extract',
        `The field "${name}" is named twice; join its selectors with a comma.`,
        'extract',
      );
    }
    names.add(name);
    await checkSelector(selector, 'extract');
  }
}

export async function checkContentSelectors({ content, drop = [] }: Partial<Settings>): Promise<void> {
  if (content) await checkSelector(content, 'content');
  for (const selector of drop) await checkSelector(selector, 'drop');
}

export async function checkBrowserSelectors({ waitFor, click = [], action = [] }: Partial<Settings>): Promise<void> {
  if (!waitFor && click.length === 0 && action.length === 0) return;
  const { browserSelectorFault } = await import('./browser-selector.ts');
  if (waitFor) refuseIf(browserSelectorFault(waitFor), waitFor, 'waitFor');
  for (const selector of click) refuseIf(browserSelectorFault(selector), selector, 'click');
  for (const each of action.map(parseAction)) {
    if ('selector' in each && each.selector) refuseIf(browserSelectorFault(each.selector), each.selector, 'action');
  }
}
