import { UsageError, type SettingName, type Settings } from '@crawlfleet/model';

function refuseIf(fault: string | null, selector: string, setting: SettingName): void {
  if (fault !== null) throw new UsageError('bad_selector', `"${selector}" is not a CSS selector: ${fault}.`, setting);
}

export async function checkSelector(selector: string, setting: SettingName): Promise<void> {
  const { selectorFault } = await import('./fields/select.ts');
  refuseIf(selectorFault(selector), selector, setting);
}

export async function checkContentSelectors({ content, drop = [] }: Partial<Settings>): Promise<void> {
  if (content) await checkSelector(content, 'content');
  for (const selector of drop) await checkSelector(selector, 'drop');
}

export async function checkWaitFor({ waitFor }: Partial<Settings>): Promise<void> {
  if (!waitFor) return;
  const { browserSelectorFault } = await import('./browser-selector.ts');
  refuseIf(browserSelectorFault(waitFor), waitFor, 'waitFor');
}
