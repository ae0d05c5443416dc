// Makes the text of docs/reference.md from the declarations of commands, settings, fields, formats and reports.
import {
  ADDED_COLUMNS,
  DEFAULT_SETTINGS,
  EXPORT_FORMATS,
  flagOf,
  LINK_COLUMNS,
  REPORTS,
  ROW_FIELDS,
  SETTING_GROUPS,
  SETTING_NAMES,
  SETTINGS,
  showSettings,
  type FieldType,
  type RowField,
  type SettingName,
} from '@crawlfleet/model';
import { createProgram } from '../apps/crawlfleet/src/cli/program.ts';
import { helpOf, SETTINGS_HEADING } from '../apps/crawlfleet/src/cli/setting-options.ts';

type Command = ReturnType<typeof createProgram>;
type Option = Command['options'][number];

const TYPE_NAMES: Record<FieldType, string> = {
  string: 'text',
  number: 'number',
  boolean: 'boolean',
  time: 'ISO 8601 time in UTC',
  lists: 'object of lists of text',
  json: 'any JSON',
};

const code = (text: string): string => `\`${text}\``;
const codes = (words: readonly string[]): string => words.map(code).join(', ');

/** Help is written for a terminal. What Markdown would misread in it becomes code: flags, URLs and words with a `*`. */
function markdown(help: string): string {
  return help.replace(/`[^`]*`|--[a-z-]+|\w+:\/\/\S+|[\w/]*\*[\w/*]*/g, (word) =>
    word[0] === '`' ? word : code(word),
  );
}

function meaning({ help, details, see }: { help: string; details?: string; see?: string }): string {
  return [`${markdown(help)}.`, details && markdown(details), see && `[More](${see}).`].filter(Boolean).join(' ');
}

/** A default that is no plain value is told in the help, as "(default: from the seeds)". */
function splitDefault(text: string): { help: string; told?: string } {
  const [, help, repeatable, told] = /^(.*) \((repeatable; )?default: (.*)\)$/.exec(text) ?? [];
  return help && told ? { help: repeatable ? `${help} (repeatable)` : help, told: markdown(told) } : { help: text };
}

/** Leaves out a column that is empty in every row. */
function table(headings: string[], rows: string[][]): string {
  const isUsed = (_: string, column: number): boolean => rows.some((row) => row[column]);
  const line = (cells: string[]): string =>
    `| ${cells
      .filter(isUsed)
      .map((cell) => cell.replaceAll('|', '\\|'))
      .join(' | ')} |`;
  return rows.length > 0 ? [headings, headings.map(() => '---'), ...rows].map(line).join('\n') : '';
}

function optionRow({ flags, description, defaultValue, envVar, argChoices, mandatory }: Option): string[] {
  const { help, told = mandatory ? 'required' : '' } = splitDefault(description);
  return [
    code(flags),
    defaultValue === undefined ? told : code(String(defaultValue)),
    envVar ? code(envVar) : '',
    meaning({ help: argChoices ? `${help}: ${codes(argChoices)}` : help }),
  ];
}

const isSetting = (option: Option): boolean => option.helpGroupHeading === SETTINGS_HEADING;

function flagTable({ registeredArguments, options }: Command): string {
  const rows = [
    ...registeredArguments.map((argument) => [code(argument.name()), '', '', meaning({ help: argument.description })]),
    ...options.filter((option) => !option.hidden && !isSetting(option)).map(optionRow),
  ];
  return table(['Argument or flag', 'Default', 'Variable', 'Means'], rows);
}

function settingsTakenBy({ options }: Command): string {
  const flags = SETTING_NAMES.map(flagOf).filter((flag) =>
    options.some((option) => isSetting(option) && option.long === flag),
  );
  if (flags.length === SETTING_NAMES.length) return 'It also takes every [setting](#settings).';
  return flags.length > 0 ? `It also takes these [settings](#settings): ${codes(flags)}.` : '';
}

function commandSection(command: Command): string[] {
  const usage = `crawlfleet ${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim();
  return [
    `### ${command.name()}`,
    `${code(usage)}: ${meaning({ help: command.description() })}`,
    flagTable(command),
    settingsTakenBy(command),
  ];
}

function settingRow(name: SettingName): string[] {
  const { shape, placeholder } = SETTINGS[name].type;
  const { help, told } = splitDefault(helpOf(name));
  const shown = showSettings(DEFAULT_SETTINGS)[name];
  const value = shape.kind === 'choice' ? shape.choices.join('|') : placeholder;
  const isUnset = shown === null || (Array.isArray(shown) && shown.length === 0);
  return [
    code(shape.kind === 'boolean' ? flagOf(name) : `${flagOf(name)} <${value}>`),
    code(name),
    told ?? (isUnset ? 'none' : shown === false ? 'off' : code(String(shown))),
    meaning({ ...SETTINGS[name], help: shape.kind === 'list' ? `${help} (repeatable)` : help }),
  ];
}

function settingsSection(group: string): string[] {
  const names = SETTING_NAMES.filter((name) => SETTINGS[name].group === group);
  return [`### ${group}`, table(['Flag', 'Key', 'Default', 'Means'], names.map(settingRow))];
}

function fieldRow([name, field]: [string, RowField]): string[] {
  const type = typeof field.type === 'string' ? TYPE_NAMES[field.type] : codes(field.type);
  return [code(name), field.nullable ? `${type}, or null` : type, meaning(field)];
}

export function referencePage(): string {
  const program = createProgram();
  const blocks = [
    '<!-- `npm run docs` writes this file. Edit the declarations that scripts/reference.ts reads. -->',
    '# Reference',
    'This page lists every [command](#commands), [setting](#settings), [row field](#row-fields),\n' +
      '[export format](#export-formats) and [report](#reports-and-links). [Commands](commands.md) shows them in use.',

    '## Commands',
    program.commands.map((command) => `[${code(command.name())}](#${command.name()})`).join(', '),
    'Every command takes `--help` and these flags. A flag that has an environment variable wins over it.',
    flagTable(program),
    ...program.commands.flatMap(commandSection),

    '## Settings',
    'A setting is stored with its crawl. The command line takes its flag. Config files, the library and the API take its\n' +
      'key. [Commands](commands.md#settings) says how to write durations, sizes and lists, and how to unset a setting.',
    ...SETTING_GROUPS.flatMap(settingsSection),

    '## Row fields',
    'A _row_ is the record of one URL, as [`export`](exporting.md), the library and the API give it. The fields are in\n' +
      'the order of the columns in CSV. There, the columns that `--extract`, `--with` and `--follow` add come before\n' +
      `${code(ADDED_COLUMNS[0]!)}. Later releases add fields only at the end.`,
    table(['Field', 'Type', 'Holds'], Object.entries(ROW_FIELDS).map(fieldRow)),

    '## Export formats',
    '[Exporting](exporting.md) says what each holds. The extension and media type are those of a download.',
    table(
      ['`--format`', 'Download', 'Extension', 'Media type'],
      Object.entries(EXPORT_FORMATS).map(([name, { label, extension, mediaType }]) => [
        code(name),
        label,
        code(`.${extension}`),
        code(mediaType),
      ]),
    ),

    '## Reports and links',
    `[Reports](reports.md) explains the columns. Those of \`links\` are ${codes(LINK_COLUMNS)}.`,
    table(
      ['Report', 'Lists', 'Columns'],
      Object.entries(REPORTS).map(([kind, { about, columns }]) => [code(kind), about, codes(columns)]),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
