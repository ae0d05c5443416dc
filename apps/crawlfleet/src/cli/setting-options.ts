import { DEFAULT_SETTINGS, flagOf, SETTING_NAMES, SETTINGS, showSettings, type SettingName } from '@crawlfleet/model';
import { Option, type Command } from 'commander';
import { repeatable } from './options.ts';
import { warn } from './terminal.ts';
import { expandField, expandVariable } from './variables.ts';

export const SETTINGS_HEADING = 'Crawl settings:';

/** Flags have no defaults of their own, so that a resume changes only the settings that are given again. */
export function addSettingOptions(command: Command, names: SettingName[] = SETTING_NAMES): Command {
  const defaults = showSettings(DEFAULT_SETTINGS);
  command
    .option('--config <file>', 'Take settings from a JSON, JavaScript or TypeScript file; flags win')
    .optionsGroup(SETTINGS_HEADING)
    .hook('preAction', async () => {
      readVariables(command, names);
      await applyConfigFile(command);
    });
  for (const name of names) {
    const { type } = SETTINGS[name];
    const help = helpOf(name);
    const flags = `${flagOf(name)} <${type.placeholder}>`;
    if (type.shape.kind === 'boolean') {
      command.option(flagOf(name), help).addOption(new Option(flagOf(name).replace('--', '--no-')).hideHelp());
    } else if (type.shape.kind === 'list') {
      command.option(flags, `${help} (repeatable)`, repeatable);
    } else {
      command.option(flags, defaults[name] === null ? help : `${help} (default: ${String(defaults[name])})`);
    }
  }
  return command;
}

export function helpOf(name: SettingName): string {
  const { help, secret } = SETTINGS[name];
  return secret ? `${help}; env:NAME reads a variable` : help;
}

/** Runs before the config file is applied, so that only the command line can name a variable. */
function readVariables(command: Command, names: SettingName[]): void {
  for (const name of names.filter((each) => SETTINGS[each].secret)) {
    const typed = command.getOptionValue(name) as string | string[] | undefined;
    if (typed === undefined) continue;
    const lines = [typed]
      .flat()
      .flatMap((argument) => (name === 'loginField' ? expandField : expandVariable)(argument, name));
    command.setOptionValueWithSource(name, Array.isArray(typed) ? lines : lines.join('\n'), 'cli');
  }
}

/** Fills in from `--config` what the command line did not give, so that commands need not know of the file. */
async function applyConfigFile(command: Command): Promise<void> {
  const { config: file, seeds: seedFile } = command.opts<{ config?: string; seeds?: string }>();
  if (file === undefined) return;
  const { readConfigFile } = await import('./config-file.ts');
  const { name, seeds, settings } = await readConfigFile(file);
  const takes = (key: string): boolean => command.options.some((option) => option.attributeName() === key);
  for (const [key, value] of Object.entries({ name, ...settings })) {
    if (takes(key) && command.getOptionValue(key) === undefined) command.setOptionValueWithSource(key, value, 'config');
  }
  // The one command that takes seeds has them as its only argument.
  if (takes('seeds') && seedFile === undefined && command.args.length === 0) command.processedArgs = [seeds];
  const unused = [...(seeds.length > 0 ? ['seeds'] : []), ...Object.keys(settings)].filter((key) => !takes(key));
  if (unused.length > 0) warn(`${file}: \`${command.name()}\` does not use ${unused.join(', ')}.`);
}
