// A clone finds any hoisted package, but the installed one finds only what it declares. So the build looks at what
// its own output loads, which catches what the bundler cannot see, such as a `createRequire`.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { parse } from 'acorn';
import { simple } from 'acorn-walk';

/** Libraries ask for these only in ways that we do not use: `pg.native`, S3's multi-region access points, and an add-on that is turned off. */
const NEVER_LOADED = ['pg-native', '@aws-sdk/signature-v4-crt', 'msgpackr-extract'];

const nameOf = (node) => node.name ?? node.property?.name ?? '';
const textOf = (node) => (node?.type === 'TemplateLiteral' ? node.quasis[0].value.cooked : node?.value);
const makesRequire = (node) => node?.type === 'CallExpression' && /^create\w*Require\d*$/.test(nameOf(node.callee));

/** The specifiers that a module imports, requires or resolves. */
function specifiersIn(code) {
  const [sources, calls, aliases] = [[], [], new Set()];
  const noteSource = ({ source }) => sources.push(source);
  simple(parse(code, { ecmaVersion: 'latest', sourceType: 'module' }), {
    ImportDeclaration: noteSource,
    ImportExpression: noteSource,
    ExportAllDeclaration: noteSource,
    ExportNamedDeclaration: noteSource,
    VariableDeclarator: ({ id, init }) => makesRequire(init) && aliases.add(id.name),
    AssignmentExpression: ({ left, right }) => makesRequire(right) && aliases.add(left.name),
    CallExpression: (call) => calls.push(call),
  });
  const isRequire = (node) =>
    makesRequire(node) ||
    (node.type === 'Identifier' && (/^(__)?require\d*$/.test(node.name) || aliases.has(node.name)));
  const isResolve = ({ object, property }) =>
    property?.name === 'resolve' && (object.type === 'MetaProperty' || isRequire(object));
  const loads = calls.filter(({ callee }) => isRequire(callee) || isResolve(callee));
  return [...sources, ...loads.map((call) => call.arguments[0])].map(textOf).filter((text) => typeof text === 'string');
}

/** A sentence for each thing that these built files load, and that an installed package would lack. */
export function undeclaredModules(files, dependencies) {
  const built = new Set(files.map((file) => file.path));
  const isThere = (specifier, from) => {
    // A URL, or a template that starts with a variable, is a user's module.
    if (isBuiltin(specifier) || /^(data:|file:|$)/.test(specifier)) return true;
    if (specifier.startsWith('.')) {
      const file = path.resolve(path.dirname(from), specifier);
      return built.has(file) || fs.existsSync(file);
    }
    const name = /^(?:@[^/]+\/)?[^/]*/.exec(specifier)[0];
    return Object.hasOwn(dependencies, name) || NEVER_LOADED.includes(name);
  };
  return files.flatMap((file) =>
    [...new Set(specifiersIn(file.text))]
      .filter((specifier) => !isThere(specifier, file.path))
      .map((specifier) => `${path.basename(file.path)} loads ${specifier}, which package.json does not declare.`),
  );
}
