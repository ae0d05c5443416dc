import { UsageError, type SettingName, type Settings } from '@crawlfleet/model';

export async function checkSelector(selector: string, setting: SettingName): Promise<void> {
  const { selectorFault } = await import('./fields/select.ts');
  const fault = selectorFault(selector);
  if (fault !== null) throw new UsageError('bad_selector', `"${selector}" is not a CSS selector: ${fault}.`, setting);
}

export async function checkContentSelectors({ content, drop = [] }: Partial<Settings>): Promise<void> {
  if (content) await checkSelector(content, 'content');
  for (const selector of drop) await checkSelector(selector, 'drop');
}
