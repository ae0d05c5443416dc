import { UsageError } from '@crawlfleet/model';

/**
 * The lines of the variable that an argument names as `env:NAME`, or else the argument itself.
 * Only for the command line: through the API, a caller could send the server's variables to any host.
 */
export function expandVariable(argument: string, field: string): string[] {
  // `env:3128` is a host and port, and `env: test` is a header.
  if (!/^env:(?![\d ])/.test(argument)) return [argument];
  const name = argument.slice('env:'.length);
  // Not quoted, since after `env:$NAME` it is the secret.
  if (!/^\w+$/.test(name)) throw new UsageError('bad_variable', 'After env:, give the name of a variable.', field);
  const text = Object.hasOwn(process.env, name) ? process.env[name]?.trim() : undefined;
  if (text) return text.split(/\r?\n/).filter((line) => line.trim() !== '');
  throw new UsageError('bad_variable', `The variable ${name} is ${text === undefined ? 'not set' : 'empty'}.`, field);
}

/** As `expandVariable`, but the variable may also be just the value, as in `password=env:NAME`. */
export function expandField(argument: string, field: string): string[] {
  const [, name, variable] = /^([^=]+)=(env:[A-Za-z_]\w*)$/.exec(argument) ?? [];
  if (!variable) return expandVariable(argument, field);
  return [`${name}=${expandVariable(variable, field).join('\n')}`];
}
