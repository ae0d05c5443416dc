// The bundler and the test runner both supply these.
declare const BUILD_FOLDER: string;
declare const BUILD_VERSION: string;
declare const BUILD_READER: string;

export const VERSION: string = BUILD_VERSION;

/** A hash of the code that reads pages. Readings are compared only if the same code made them. */
export const READER_FINGERPRINT: string = BUILD_READER;

/** A file that the build puts in dist/: a thread's script, an asset, the empty database. */
export function builtFile(name: string): URL {
  return new URL(BUILD_FOLDER + name, import.meta.url);
}
