// Moves parts of a bundle into files of their own, so that Node parses them only on first use. esbuild's own splitting
// needs `import()`, which a constructor cannot await. A bundle has one scope, in which each name is assigned once.
import { transformSync } from 'esbuild';
import ts from 'typescript';

export const MAIN = 'index';

interface Statement {
  readonly text: string;
  readonly declares: readonly string[];
  readonly uses: ReadonlySet<string>;
  /** Outside of any function. */
  readonly usesAtLoad: ReadonlySet<string>;
  part: string;
}

function namesIn(node: ts.Node, withFunctions: boolean, found = new Set<string>()): Set<string> {
  if (ts.isIdentifier(node)) found.add(node.text);
  else if (ts.isPropertyAccessExpression(node)) namesIn(node.expression, withFunctions, found);
  else if (ts.isPropertyAssignment(node) && ts.isIdentifier(node.name)) namesIn(node.initializer, withFunctions, found);
  else if (withFunctions || !ts.isFunctionLike(node))
    node.forEachChild((child) => void namesIn(child, withFunctions, found));
  return found;
}

function declaredBy(node: ts.Statement): string[] {
  if (ts.isVariableStatement(node))
    return node.declarationList.declarations.flatMap(({ name }) => [...namesIn(name, false)]);
  return ts.isFunctionDeclaration(node) && node.name ? [node.name.text] : [];
}

/** esbuild starts the code of each source file with a comment that names it. */
function statementsOf(bundle: string, partOf: (source: string) => string): Statement[] {
  const file = ts.createSourceFile('bundle.js', bundle, ts.ScriptTarget.Latest);
  let source = '';
  return file.statements.map((node) => {
    source = /^\/\/ (\S+\.ts)$/m.exec(bundle.slice(node.pos, node.getStart(file)))?.[1] ?? source;
    const declares = declaredBy(node);
    const [uses, usesAtLoad] = [namesIn(node, true), namesIn(node, false)];
    return { text: node.getFullText(file), declares, uses, usesAtLoad, part: declares[0] ? partOf(source) : MAIN };
  });
}

/** The code of each part, and of `MAIN`. That keeps whatever it needs while it loads, and must define `onFirstUse`. */
export function splitBundle(bundle: string, partOf: (source: string) => string): Map<string, string> {
  const statements = statementsOf(bundle, partOf);
  const declarations = new Map(statements.flatMap((one) => one.declares.map((name) => [name, one] as const)));
  const kept = new Set(statements.filter(({ part }) => part === MAIN));
  for (const statement of kept) {
    statement.part = MAIN;
    for (const name of statement.usesAtLoad) if (declarations.has(name)) kept.add(declarations.get(name)!);
  }

  const homeOf = (name: string): string | undefined => declarations.get(name)?.part;
  const parts = [...new Set(statements.map(({ part }) => part))];
  const own = (part: string): Statement[] => statements.filter((one) => one.part === part);
  const importsOf = (part: string): string[] =>
    [...new Set(own(part).flatMap(({ uses }) => [...uses]))].filter((name) => (homeOf(name) ?? part) !== part);
  const imported = [...new Set(parts.flatMap(importsOf))];
  const objectOf = (names: string[], home: string): string =>
    `{ ${names.filter((name) => homeOf(name) === home).join(', ')} }`;
  const codeOf = (part: string): string => {
    const lazy = importsOf(part).filter((name) => homeOf(name) !== MAIN);
    const define = Object.fromEntries(lazy.map((name) => [name, `$parts.${homeOf(name)}.${name}`]));
    return transformSync(
      own(part).reduce((code, { text }) => code + text, ''),
      { define },
    ).code;
  };

  const files = new Map<string, string>();
  let loaders = '';
  for (const part of parts.filter((one) => one !== MAIN)) {
    const parameters = `$parts, ${objectOf(importsOf(part), MAIN)}`;
    const body = `${codeOf(part)}return ${objectOf(imported, part)};`;
    files.set(part, `'use strict';\nmodule.exports = function (${parameters}) {\n${body}\n};\n`);
    loaders += `  ${part}: onFirstUse(() => require('./${part}.js')(${parameters})),\n`;
  }
  return files.set(MAIN, `${codeOf(MAIN)}var $parts = {\n${loaders}};\n`);
}
