// npm hoists every package to the root, so an import that its workspace does not declare would work by accident.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from './support/cli.ts';

const read = (file: string) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const manifestOf = (folder: string) => JSON.parse(read(path.join(folder, 'package.json')));
const declaredIn = (folder: string): Record<string, string> => {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies } = manifestOf(folder);
  return { ...dependencies, ...devDependencies, ...peerDependencies, ...optionalDependencies };
};

const WORKSPACES = ['apps', 'packages']
  .flatMap((parent) => fs.readdirSync(path.join(ROOT, parent)).map((name) => `${parent}/${name}`))
  .filter((folder) => fs.existsSync(path.join(ROOT, folder, 'package.json')));

function sourcesIn(folder: string): string[] {
  return fs.readdirSync(path.join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : sourcesIn(file);
    return /\.m?[jt]s$/.test(file) ? [file] : [];
  });
}

// Formatted code has its static imports at the start of a line, which keeps those within strings out.
const IMPORT =
  /^(?:import |(?:import|export|\}) .*?\bfrom |\} from )'([^']+)'|\b(?:import|import\.meta\.resolve)\('([^']+)'\)/gm;

function packagesImportedBy(files: string[]): string[] {
  const names = files
    .flatMap((file) => Array.from(read(file).matchAll(IMPORT), (match) => match[1] ?? match[2]))
    .filter((specifier) => !specifier.startsWith('.') && !isBuiltin(specifier))
    .map((specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)![0]);
  return [...new Set(names)];
}

const isTest = (file: string) => file.endsWith('.test.ts');
const isShipped = (file: string) => file.includes('/src/') && !isTest(file) && !path.basename(file).startsWith('test-');

/** The table in the architecture's page is the one list of them. */
const LAYERS = new Map(
  Array.from(
    read('docs/architecture.md').matchAll(/^\| (\d+) +\| `((?:apps|packages)\/[\w-]+)`/gm),
    ([, layer, folder]) => [manifestOf(folder).name, Number(layer)],
  ),
);

/** For each folder within a workspace's src, the others that its files import. */
function foldersImported(files: string[]): Map<string, Set<string>> {
  const partOf = (file: string) => /\/src\/([^/]+)\//.exec(file)?.[1];
  const imports = new Map<string, Set<string>>();
  for (const file of files) {
    for (const [, specifier] of read(file).matchAll(/ from '(\.[^']+)'/g)) {
      const [from, to] = [partOf(file), partOf(path.join(path.dirname(file), specifier))];
      if (from && to && from !== to) imports.set(from, (imports.get(from) ?? new Set()).add(to));
    }
  }
  return imports;
}

describe.each(WORKSPACES)('%s', (folder) => {
  const { dependencies = {}, scripts } = manifestOf(folder);
  const [files, declared] = [sourcesIn(folder), Object.keys(declaredIn(folder))];
  const [imported, shipped] = [packagesImportedBy(files), packagesImportedBy(files.filter(isShipped))];

  test('declares the packages that it imports, and no others', () => {
    expect({
      undeclared: imported.filter((name) => !(shipped.includes(name) ? name in dependencies : declared.includes(name))),
      unused: declared.filter((name) => !imported.includes(name.replace(/^@types\//, ''))),
    }).toEqual({ undeclared: [], unused: [] });
  });

  test('imports only workspaces of lower layers', () => {
    const own = LAYERS.get(manifestOf(folder).name)!;
    expect(own).toBeDefined();
    expect(shipped.filter((name) => name.startsWith('@crawlfleet/') && !(LAYERS.get(name)! < own))).toEqual([]);
  });

  test('has no circle among its folders', () => {
    const imports = foldersImported(files.filter(isShipped));
    const isLowest = (part: string) => [...imports.get(part)!].every((other) => !imports.has(other));
    for (let lowest; (lowest = [...imports.keys()].find(isLowest));) imports.delete(lowest);
    expect(imports).toEqual(new Map());
  });

  test('has a test script if it has tests', () => {
    expect(scripts.test).toBe(files.some(isTest) ? `vitest run --root ../.. ${folder}/` : undefined);
  });
});

test('the root declares what its tests and scripts import', () => {
  const known = [...Object.keys(declaredIn('.')), ...WORKSPACES.map((folder) => manifestOf(folder).name)];
  // The benchmark of another crawler runs in a folder where that crawler is installed.
  const files = ['test', 'scripts'].flatMap(sourcesIn).filter((file) => !file.endsWith('/with-crawlee.mjs'));
  expect(packagesImportedBy(files).filter((name) => !known.includes(name))).toEqual([]);
});

test('the published package depends only on what a workspace uses', () => {
  const used = WORKSPACES.flatMap((folder) => Object.keys(manifestOf(folder).dependencies ?? {}));
  expect(Object.keys(manifestOf('.').dependencies).filter((name) => !used.includes(name))).toEqual([]);
});

test('a package has the same version range wherever it is declared', () => {
  const declarations = ['.', ...WORKSPACES].flatMap((folder) =>
    Object.entries(declaredIn(folder)).map(([name, range]) => ({ folder, name, range })),
  );
  expect(
    declarations.filter(({ name, range }) =>
      declarations.some((other) => other.name === name && other.range !== range),
    ),
  ).toEqual([]);
});

test('the lock file names no registry', () => {
  expect(read('package-lock.json')).not.toMatch(/"resolved": "https?:/);
});
