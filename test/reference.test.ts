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

test("the manual's links lead to files and headings that exist", () => {
  const prose = (file: string) => fs.readFileSync(file, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');
  const anchorsOf = (file: string) =>
    Array.from(prose(file).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const pages = [ROOT, path.join(ROOT, 'docs')]
    .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
    .filter((file) => file.endsWith('.md'));
  const links = pages.flatMap((page) =>
    Array.from(prose(page).matchAll(/\]\(([\w./-]*)#?([\w-]*)\)/g), ([link, target, anchor]) => {
      const file = target ? path.join(path.dirname(page), target) : page;
      return { link: `${path.basename(page)} ${link}`, file, anchor };
    }),
  );
  expect(links.length).toBeGreaterThan(300);
  const dead = links.filter(
    ({ file, anchor }) => !fs.existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(dead.map(({ link }) => link)).toEqual([]);
});
