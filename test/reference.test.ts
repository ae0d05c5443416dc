import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../apps/crawlfleet/src/cli/program.ts';
import { referencePage } from '../scripts/reference.ts';
import { ROOT } from './support/cli.ts';

const read = (page: string) => fs.readFileSync(path.join(ROOT, 'docs', page), 'utf8');

test('the reference is what the declarations give', () => {
  expect(read('reference.md'), 'docs/reference.md is stale: run npm run docs').toBe(referencePage());
});

test('every command, argument and flag is described, and is in the reference', () => {
  const [program, reference] = [createProgram(), referencePage()];
  const missing = [program, ...program.commands].flatMap((command) => [
    ...(command.description() ? [] : [command.name()]),
    ...command.registeredArguments.filter(({ description }) => !description).map((argument) => argument.name()),
    ...command.options
      .filter(({ hidden, description, long }) => !hidden && !(description && RegExp(`${long}[ \`]`).test(reference)))
      .map(({ long }) => long),
  ]);
  expect(missing).toEqual([]);
});

test('the links of the reference lead to pages and headings that exist', () => {
  const anchorsOf = (page: string) =>
    Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = [...referencePage().matchAll(/\]\(([\w.-]*)#?([\w-]*)\)/g)];
  expect(links.length).toBeGreaterThan(50);
  const dead = links.filter(([, page, anchor]) => !['', ...anchorsOf(page || 'reference.md')].includes(anchor));
  expect(dead.map(([link]) => link)).toEqual([]);
});
