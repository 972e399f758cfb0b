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

/** A list within a list is flattened, so a name's span is that of its own last part. */
function namesIn(tree: Node, prefix: string): ImportedName[] {
  const path = field(tree, 'path');
  if (tree.type === 'use_list') return childrenOf(tree).flatMap((item) => namesIn(item, prefix));
  if (tree.type === 'scoped_use_list') return namesIn(field(tree, 'list') as Node, `${prefix}${path?.text ?? ''}::`);
  const span = spanOf(tree);
  if (tree.type === 'use_wildcard') return [{ kind: 'star', name: prefix + tree.text, local: '', span }];
  const name = prefix + (tree.type === 'use_as_clause' ? path : tree)?.text;
  const local =
    field(tree, 'alias')?.text ??
    (name
      .replace(/::self$/, '')
      .split('::')
      .at(-1) as string);
  return [{ kind: 'named', name, local, span }];
}

function standing(node: Node): Pick<FoundImport, 'scope' | 'isConditional'> {
  const above = node.previousNamedSibling;
  return {
    scope: standingOf(node, ['function_item', 'mod_item'], []).scope,
    isConditional: above?.type === 'attribute_item' && /^#\[cfg\b/.test(above.text),
  };
}

function use(node: Node): FoundImport[] {
  const tree = field(node, 'argument');
  if (!tree) return [];
  const target = tree.type === 'use_as_clause' ? (field(tree, 'path') as Node) : tree;
  const source = (target.type === 'use_wildcard' ? target.firstNamedChild : field(target, 'path')) ?? target;
  const list = field(tree, 'list');
  const named = moduleIn(source);
  const withinModule = (name: string): string =>
    name.startsWith(`${named.module}::`) ? name.slice(named.module.length + 2) : name;
  return [
    {
      kind: node.children.some(among('visibility_modifier')) ? 'reexport' : 'import',
      form: childrenOf(node, 'visibility_modifier')[0]?.text,
      ...named,
      span: spanOf(node),
      names: namesIn(tree, '').map((one) => ({ ...one, name: withinModule(one.name) })),
      list: list ? spanOf(list) : undefined,
      ...standing(node),
    },
  ];
}

/** `mod a;` loads a file. */
function declaredModule(node: Node): FoundImport[] {
  const name = field(node, 'name');
  if (!name || field(node, 'body')) return [];
  return [{ kind: 'load', form: 'mod', ...moduleIn(name), span: spanOf(name), names: [], ...standing(node) }];
}

export const imports: ImportRules = {
  read: (root) =>
    root
      .descendantsOfType(['use_declaration', 'mod_item'])
      .flatMap((node) => (node.type === 'mod_item' ? declaredModule(node) : use(node))),
  precedes: among('inner_attribute_item', 'extern_crate_declaration', 'shebang'),
  statementFor: (module) => `use ${module};`,
  sortKey: ({ module, names }) => `${module}::${names[0]?.name}`,
};
