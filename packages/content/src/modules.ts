// Users' own JavaScript and TypeScript files: settings and plug-ins.
import { messageOf, UsageError } from '@crawlfleet/model';

/** A file and the files that it imports, as one ES module. npm packages stay outside, named by their paths. */
export interface ModuleBundle {
  file: string;
  code: string;
  /** Of the source files' text, so it is the same in any folder and on any machine. */
  digest: string;
}

export type ModuleExports = Record<string, unknown>;

/** Of a file, or of an object that is to be the default export. */
export async function bundleModule(file: string | object): Promise<ModuleBundle> {
  if (typeof file !== 'string' && !(file instanceof URL))
    return (await import('./modules/object.ts')).bundleObject(file);
  const { bundle } = await import('./modules/bundle.ts');
  return bundle(file);
}

/** Needs no compiler, so a thread can call it. */
export async function importBundle({ file, code }: ModuleBundle): Promise<ModuleExports> {
  try {
    return (await import(/* @vite-ignore */ `data:text/javascript,${encodeURIComponent(code)}`)) as ModuleExports;
  } catch (error) {
    // Node's messages quote the importer's URL, which here is all of the code.
    const cause = messageOf(error).replace(/data:text\/javascript,\S+/g, file);
    throw new UsageError('bad_module', `${file} failed as it was loaded: ${cause.replace(/\.$/, '')}.`);
  }
}

/** Runs a JavaScript or TypeScript file, ES module or CommonJS, and gives its exports. */
export async function importModule(file: string | URL): Promise<ModuleExports> {
  return importBundle(await bundleModule(file));
}
