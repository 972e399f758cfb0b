import type { Node } from 'web-tree-sitter';
import { among, childrenOf, field } from '../common/grammar.ts';
import {
  type FoundImport,
  type ImportedName,
  type ImportRules,
  moduleIn,
  spanOf,
  standingOf,
} from '../common/imports.ts';

const INCLUDES = ['require', 'require_once', 'include', 'include_once'].map((word) => `${word}_expression`);

function nameIn(clause: Node): ImportedName {
  const { text: name } = childrenOf(clause)[0];
  const local = field(clause, 'alias')?.text ?? name.slice(name.lastIndexOf('\\') + 1);
  return { kind: 'named', name, local, span: spanOf(clause) };
}

function use(node: Node): FoundImport[] {
  const list = field(node, 'body');
  const clauses = childrenOf(list ?? node, 'namespace_use_clause').filter((one) => one.namedChildCount > 0);
  const form = [...node.children, ...(clauses[0]?.children ?? [])].find(among('function', 'const'))?.type;
  const shared = { kind: 'import', form, span: spanOf(node) } as const;
  if (list) return [{ ...shared, ...moduleIn(childrenOf(node)[0]), names: clauses.map(nameIn), list: spanOf(list) }];
  return clauses.map((clause) => ({
    ...shared,
    ...moduleIn(childrenOf(clause)[0]),
    names: [nameIn(clause)],
    share: clauses.length > 1 ? spanOf(clause) : undefined,
  }));
}

/** A path in a string, alone or after `__DIR__`. */
function include(node: Node): FoundImport[] {
  let [value] = childrenOf(node);
  if (value?.type === 'parenthesized_expression') [value] = childrenOf(value);
  const isFromFolder = field(value, 'left')?.text === '__DIR__';
  const source = isFromFolder ? field(value, 'right') : value;
  if (!source || !/^(["'])[^$"']+\1$/.test(source.text)) return [];
  return [
    {
      kind: 'load',
      form: isFromFolder ? 'from-folder' : 'path',
      ...moduleIn(source, true),
      span: spanOf(source),
      names: [],
      ...standingOf(node, ['function_definition', 'method_declaration', 'anonymous_function'], ['if_statement']),
    },
  ];
}

export const imports: ImportRules = {
  read: (root) =>
    root
      .descendantsOfType(['namespace_use_declaration', ...INCLUDES])
      .flatMap((node) => (INCLUDES.includes(node.type) ? include(node) : use(node))),
  precedes(node) {
    const body = node.type === 'namespace_definition' ? field(node, 'body') : null;
    return body ? body.startIndex + 1 : among('php_tag', 'declare_statement', 'namespace_definition')(node);
  },
  statementFor: (module) => `use ${module};`,
  // Classes, then functions, then constants.
  sortKey: ({ module, form }) => `${[undefined, 'function', 'const'].indexOf(form)}${module.toLowerCase()}`,
};
