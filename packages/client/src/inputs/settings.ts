import {
  MAX_NAME_LENGTH,
  parseCrawlName,
  parseSetting,
  SETTING_NAMES,
  SETTINGS,
  UsageError,
  type SettingName,
  type Settings,
  type Shape,
} from '@crawlfleet/model';
import * as z from 'zod';

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Fields = { [Name in SettingName]: z.ZodOptional<z.ZodType<Settings[Name]>> };

/** The model's parser does the checking; `documented` is what the OpenAPI document says of the field. */
function parsedBy<Value>(parse: (input: unknown) => Value, documented: JsonSchema): z.ZodType<Value> {
  return z
    .unknown()
    .meta(documented)
    .transform((input, context) => {
      try {
        return parse(input);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        context.addIssue({ code: 'custom', message: error.message });
        return z.NEVER;
      }
    });
}

function jsonSchemaOf(shape: Shape): JsonSchema {
  if (shape.kind === 'boolean') return { type: 'boolean' };
  if (shape.kind === 'choice') return { type: 'string', examples: [...shape.choices] };
  const string: JsonSchema = { type: 'string', maxLength: shape.maxLength };
  const none = shape.nullable ? [{ type: 'null' } as const] : [];
  if (shape.kind === 'list')
    return { anyOf: [{ type: 'array', maxItems: shape.maxItems, items: string }, string, ...none] };
  return { anyOf: [string, { type: 'number' }, ...none] };
}

function fieldOf(name: SettingName): z.ZodType {
  const { type, help } = SETTINGS[name];
  return parsedBy((input) => parseSetting(name, input), { ...jsonSchemaOf(type.shape), description: help }).optional();
}

/** The result has only the settings that were given, in their stored form. */
export const settingsInput = z.strictObject(
  Object.fromEntries(SETTING_NAMES.map((name) => [name, fieldOf(name)])) as Fields,
);

export const crawlName = parsedBy(parseCrawlName, {
  type: 'string',
  minLength: 1,
  maxLength: MAX_NAME_LENGTH,
  description: "The crawl's name: letters, digits, dots, underscores and hyphens",
});
