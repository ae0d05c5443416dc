// A plug-in that a program gives as an object. Only its functions' text can reach a thread, and not what they close over.
import { hash } from 'node:crypto';
import { Session } from 'node:inspector/promises';
import { isDeepStrictEqual } from 'node:util';
import { runInNewContext, Script } from 'node:vm';
import { UsageError } from '@crawlfleet/model';
import { transform } from 'esbuild';
import type { ModuleBundle } from '../modules.ts';

const NODE_GLOBALS =
  `AbortController AbortSignal Blob Buffer FormData Headers Request Response TextDecoder TextEncoder URL
  URLSearchParams atob btoa clearTimeout crypto fetch performance setImmediate setTimeout structuredClone`.split(/\s+/);
const REACH_ANY_NAME = ['globalThis', 'eval', 'Function'];

/** Those that mean the same on a thread. */
const GLOBALS = new Set(
  [...(runInNewContext('Object.getOwnPropertyNames(globalThis)') as string[]), ...NODE_GLOBALS].filter(
    (name) => !REACH_ANY_NAME.includes(name),
  ),
);

/** tsx wraps each inner function in a call of this, which only sets its name. */
const NAME_HELPER = '__name';

// A thread has a copy of the values, so a change would never reach the program. Frozen, they make the hook throw instead.
const PRELUDE = `const ${NAME_HELPER} = (named) => named;
const __frozen = (json) => JSON.parse(json, (key, value) => Object.freeze(value));`;

function refuse(fault: string): never {
  throw new UsageError(
    'bad_module',
    `The plug-in cannot be copied to the parser's threads: ${fault}, or give the plug-in as a file.`,
  );
}

/** As against a keyword, which `define` refuses. */
function isIdentifier(word: string): boolean {
  try {
    return Boolean(new Script(`'use strict'; async () => ({ ${word} })`));
  } catch {
    return false;
  }
}

/** The names that an expression takes from around it. esbuild's `define` replaces just those. Null if it does not parse. */
async function outerNames(expression: string): Promise<string[] | null> {
  const found = new Set(expression.match(/[\p{ID_Start}$_][\p{ID_Continue}$]*/gu));
  const words = [...[...found].filter(isIdentifier), 'this', 'import.meta'];
  const define = Object.fromEntries(words.map((word, index) => [word, `__outer${index}_`]));
  const result = await transform(`export default ${expression}`, { define, logLevel: 'silent' }).catch(() => null);
  return result && words.filter((_, index) => result.code.includes(`__outer${index}_`));
}

/** Which globals the program's own variables hide from a function, as `const URL = '…'` does. Only the inspector can tell. */
async function hiddenGlobals(hook: object, names: string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const session = new Session();
  session.connect();
  try {
    const key = `crawlfleet ${crypto.randomUUID()}`;
    Reflect.set(globalThis, key, hook);
    const { result } = await session
      .post('Runtime.evaluate', { expression: `globalThis[${JSON.stringify(key)}]` })
      .finally(() => Reflect.deleteProperty(globalThis, key));
    const { internalProperties } = await session.post('Runtime.getProperties', {
      objectId: result.objectId!,
      ownProperties: true,
    });
    const { result: hidden } = await session.post('Runtime.callFunctionOn', {
      objectId: internalProperties?.find(({ name }) => name === '[[Scopes]]')?.value?.objectId,
      functionDeclaration: `function (names) {
        return names.filter((name) => Array.from(this).some(({ object }) => name in object && object[name] !== globalThis[name]));
      }`,
      arguments: [{ value: names }],
      returnByValue: true,
    });
    return hidden.value as string[];
  } finally {
    session.disconnect();
  }
}

async function codeOfFunction(key: string, hook: object): Promise<string> {
  const text = Function.prototype.toString.call(hook);
  // A method's text is an expression only within an object.
  for (const expression of [`(${text})`, `Object.values({ ${text} })[0]`]) {
    const names = (await outerNames(expression))?.filter((name) => name !== NAME_HELPER);
    if (!names) continue;
    const foreign = names.filter((name) => !GLOBALS.has(name));
    const outer = foreign.length > 0 ? foreign : await hiddenGlobals(hook, names);
    if (outer.length === 0) return expression;
    refuse(
      `\`${key}\` uses ${outer.join(', ')} from outside itself. Put what it needs in the object, for a method to read from \`this\``,
    );
  }
  return refuse(`\`${key}\` has no text that stands alone, as a bound function has none. Write it in the object`);
}

function codeOfValue(key: string, value: unknown): string {
  if (value === undefined) return 'undefined';
  if (value instanceof RegExp) return String(value);
  try {
    const json = JSON.stringify(value);
    if (isDeepStrictEqual(JSON.parse(json), value)) return `__frozen(${JSON.stringify(json)})`;
  } catch {
    // Circular, or with a BigInt: refused like the rest.
  }
  return refuse(`\`${key}\` is not a function, a regular expression or plain JSON. Make it one`);
}

export async function bundleObject(plugin: object): Promise<ModuleBundle> {
  if (![Object.prototype, null].includes(Object.getPrototypeOf(plugin) as object | null))
    refuse('it is an instance of a class. Use a plain object');
  const members: string[] = [];
  for (const [key, property] of Object.entries(Object.getOwnPropertyDescriptors(plugin))) {
    if (!('value' in property)) refuse(`\`${key}\` is a getter. Make it a value`);
    const value: unknown = property.value;
    const code = typeof value === 'function' ? await codeOfFunction(key, value) : codeOfValue(key, value);
    members.push(`[${JSON.stringify(key)}]: ${code}`);
  }
  const source = members.join(',\n');
  const code = `${PRELUDE}\nexport default Object.freeze({ ${source} });\n//# sourceURL=plug-in`;
  return { file: 'The object', code, digest: hash('sha256', source).slice(0, 12) };
}
