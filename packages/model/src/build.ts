// The bundler and the test runner both supply these.
declare const BUILD_FOLDER: string;
declare const BUILD_VERSION: string;

export const VERSION: string = BUILD_VERSION;

/** A file that the build puts in dist/: a thread's script, an asset, the empty database. */
export function builtFile(name: string): URL {
  return new URL(BUILD_FOLDER + name, import.meta.url);
}
