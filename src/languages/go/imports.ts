import type { Node } from 'web-tree-sitter';
import { field } from '../common/grammar.ts';
import { type FoundImport, type ImportRules, moduleIn, spanOf } from '../common/imports.ts';

/** By convention. Only the package's own files tell for sure. */
function likelyName(module: string): string {
  const last = module.replace(/[./]v\d+$/, '').replace(/.*\//, '');
  return last.replace(/^go-|[-.]go$/, '').replace(/\W/g, '');
}

function spec(node: Node): FoundImport[] {
  const [path, alias] = [field(node, 'path'), field(node, 'name')?.text];
  const statement = node.parent?.type === 'import_spec_list' ? node.parent.parent : node.parent;
  if (!path || !statement) return [];
  const named = moduleIn(path, true);
  const isGrouped = node.parent?.type === 'import_spec_list';
  const span = spanOf(node);
  const name = alias === '.' ? ({ kind: 'star', name: '*', local: '' } as const) : undefined;
  return [
    {
      kind: 'import',
      ...named,
      form: alias && 'aliased',
      span: isGrouped ? span : spanOf(statement),
      group: isGrouped ? spanOf(statement) : undefined,
      names:
        alias === '_'
          ? []
          : [{ kind: 'namespace', name: named.module, local: alias ?? likelyName(named.module), ...name, span }],
    },
  ];
}

export const imports: ImportRules = {
  read: (root) => root.descendantsOfType('import_spec').flatMap(spec),
  precedes: ({ type }) => type === 'package_clause',
  statementFor: (module) => `import ${module.includes('"') ? module : `"${module}"`}`,
  print({ module, form, names: [name] }) {
    const alias = !name ? '_' : name.kind === 'star' ? '.' : name.local;
    return `import ${form ? `${alias} ` : ''}"${module}"`;
  },
  group: { lineOf: (statement) => statement.replace(/^import\s*/m, ''), around: (lines) => `import (${lines})` },
  // The standard library comes first.
  sortKey: ({ module }) => (module === 'C' ? undefined : `${Number(/^[^/]*\./.test(module))}${module}`),
  fromServer: 'edit',
};
