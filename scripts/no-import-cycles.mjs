// An ESLint rule against import cycles. Unlike the known plugins, it counts imports of types too.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const ENDINGS = ['.ts', '.tsx', '/index.ts', ''];

export const noImportCycles = {
  meta: { type: 'problem', schema: [], messages: { cycle: 'This import closes a cycle: {{files}}.' } },
  create: (context) => ({
    Program() {
      const { filename, sourceCode, cwd } = context;
      for (const { target, start } of importsOf(filename, sourceCode.text)) {
        const chain = chainOfImports(target, filename);
        if (!chain) continue;
        const files = [filename, ...chain].map((file) => relative(cwd, file).replaceAll('\\', '/')).join(' → ');
        context.report({ loc: sourceCode.getLocFromIndex(start), messageId: 'cycle', data: { files } });
      }
    },
  }),
};

/** The shortest chain of imports from one file to another, with both ends; undefined when there is none. */
function chainOfImports(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) return chain;
    for (const { target } of importsOf(file)) if (!chains.has(target)) chains.set(target, [...chain, target]);
  }
}

/** An editor keeps this module loaded while files change, so a file is read again once its entry is this old. */
const CACHE_MS = 5_000;
const cache = new Map();

function importsOf(file, text) {
  const cached = cache.get(file);
  if (text === undefined && cached && Date.now() - cached.readAt < CACHE_MS) return cached.imports;
  text ??= existsSync(file) ? readFileSync(file, 'utf8') : '';
  const imports = cached?.text === text ? cached.imports : importsIn(file, text);
  cache.set(file, { text, imports, readAt: Date.now() });
  return imports;
}

/** The file's imports of other TypeScript files: static or dynamic, of values or types, and re-exports. */
function importsIn(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const imports = [];
  const visit = (node) => {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier) && specifier.text.startsWith('.')) {
      const base = resolve(dirname(file), specifier.text.replace(/\.js$/, ''));
      const target = ENDINGS.map((ending) => base + ending).find((path) => /\.tsx?$/.test(path) && existsSync(path));
      if (target) imports.push({ target, start: specifier.getStart(source) });
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return imports;
}

function specifierOf(node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isImportTypeNode(node)) return node.argument.literal;
  if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) return node.arguments[0];
}
