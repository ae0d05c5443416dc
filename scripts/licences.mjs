import fs from 'node:fs';
import path from 'node:path';
import { root } from './bundle.mjs';

const PERMISSIVE = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0)$/;

/** Data within a library that has a licence of its own. */
const DATA_NOTICES = {
  tldts: `It contains the Public Suffix List, in a compressed form. The list is subject to the terms of the Mozilla Public
License, v. 2.0 (MPL-2.0). You can obtain a copy of that licence at https://mozilla.org/MPL/2.0/, and the list's source at
https://publicsuffix.org/list/public_suffix_list.dat.`,
};

/** The notices of the libraries that `inputs` come from. Throws if one may not be copied into an MIT bundle. */
export function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders]
    .sort((one, other) => (one < other ? -1 : 1))
    .map((folder) => {
      const read = (name) => fs.readFileSync(path.join(root, folder, name), 'utf8');
      const { name, version, license } = JSON.parse(read('package.json'));
      if (!PERMISSIVE.test(license)) throw new Error(`${name} is under ${license}, so it must not be inlined.`);
      const files = fs.readdirSync(path.join(root, folder));
      const texts = files.filter((file) => /^(licen[cs]e|notice|copying)/i.test(file)).map(read);
      // Some keep their licence at the end of the README.
      const inReadme = files
        .filter((file) => /^readme/i.test(file))
        .flatMap((file) => /^#+ licen[cs]e[^]*/im.exec(read(file)) ?? []);
      return [
        `${name} ${version} (${license})`,
        ...(texts.length > 0 ? texts : inReadme),
        ...(DATA_NOTICES[name] ? [DATA_NOTICES[name]] : []),
      ].join('\n\n');
    });
  return ['The scripts in this folder contain the following libraries.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`);
}
