import type { Node } from 'web-tree-sitter';
import { among, childrenOf, field } from '../common/grammar.ts';
import {
  type FoundImport,
  type ImportedName,
  type ImportRules,
  moduleIn,
  nodesAt,
  spanOf,
  standingOf,
  withAlias,
} from '../common/imports.ts';

/** The condition of a block that only a type checker reads. */
export const FOR_TYPES = /^(\w+\.)?TYPE_CHECKING$/;
const CONDITIONS = ['block'];
const CALLEE = /\b(?:import_module|__import__|importorskip|patch|setattr|delattr)(?=\(\s*["'])/g;
const LOAD = /^((importlib\.)?import_module|__import__|(pytest\.)?importorskip)$/;
const PATCH = /^((\w+\.)?(mock|mocker)\.patch|patch|monkeypatch\.(set|del)attr)$/;

function standing(node: Node): Pick<FoundImport, 'scope' | 'isConditional' | 'isTypeOnly' | 'isAlone'> {
  const block = node.parent?.type === 'block' ? node.parent : undefined;
  const condition = block?.parent?.type === 'if_statement' ? field(block.parent, 'condition') : undefined;
  return {
    ...standingOf(node, ['function_definition', 'class_definition', 'lambda'], CONDITIONS),
    isTypeOnly: FOR_TYPES.test(condition?.text ?? ''),
    isAlone: childrenOf(block).length === 1,
  };
}

/** `import a.b` binds `a`, and `import a.b as c` binds `a.b`. */
function modules(node: Node): FoundImport[] {
  const parts = node.childrenForFieldName('name');
  return parts.map((part) => {
    const named = moduleIn(field(part, 'name') ?? part);
    const alias = field(part, 'alias')?.text;
    const name = alias ? named.module : named.module.split('.')[0];
    return {
      kind: 'import',
      ...named,
      span: spanOf(node),
      share: parts.length > 1 ? spanOf(part) : undefined,
      names: [{ kind: 'namespace', name, local: alias ?? name, span: spanOf(part) }],
      ...standing(node),
    };
  });
}

function names(node: Node): FoundImport[] {
  const source = field(node, 'module_name') ?? node.children.find(among('__future__'));
  const [star] = childrenOf(node, 'wildcard_import');
  const listed = node.childrenForFieldName('name').map((part): ImportedName => {
    const name = (field(part, 'name') ?? part).text;
    return { kind: 'named', name, local: field(part, 'alias')?.text ?? name, span: spanOf(part) };
  });
  if (!source) return [];
  const start = node.children.find(among('('))?.startIndex ?? listed[0]?.span[0];
  return [
    {
      kind: 'import',
      ...moduleIn(source),
      span: spanOf(node),
      names: star ? [{ kind: 'star', name: '*', local: '', span: spanOf(star) }] : listed,
      list: start === undefined ? undefined : [start, node.endIndex],
      ...standing(node),
    },
  ];
}

/** The target of a patch goes on past its module, to the name that is replaced. */
function called(word: Node): FoundImport[] {
  const callee = word.parent?.type === 'attribute' ? word.parent : word;
  const [source] = childrenOf(field(callee.parent, 'arguments'));
  const isPatch = word.type === 'identifier' && PATCH.test(callee.text);
  if (!source || !(isPatch || (word.type === 'identifier' && LOAD.test(callee.text)))) return [];
  if (!/^["']\w+(\.\w+)*["']$/.test(source.text)) return [];
  const { scope, isConditional } = standing(callee);
  const [kind, form] = isPatch ? (['patch', 'member'] as const) : (['load'] as const);
  return [{ kind, form, ...moduleIn(source, true), span: spanOf(source), names: [], scope, isConditional }];
}

export const imports: ImportRules = {
  read: (root, text) => [
    ...root
      .descendantsOfType(['import_statement', 'import_from_statement', 'future_import_statement'])
      .flatMap((node) => (node.type === 'import_statement' ? modules(node) : names(node))),
    ...nodesAt(root, text, CALLEE).flatMap(called),
  ],
  precedes: ({ type, firstNamedChild }) => type === 'expression_statement' && firstNamedChild?.type === 'string',
  statementFor: (module) => `import ${module}`,
  print({ module, names: bound }) {
    const [first] = bound;
    if (first && first.kind !== 'namespace')
      return `from ${module} import ${bound.map((name) => (name.kind === 'star' ? '*' : withAlias(name))).join(', ')}`;
    return `import ${module}${first && first.local !== first.name ? ` as ${first.local}` : ''}`;
  },
  typeBlock: { needs: 'from typing import TYPE_CHECKING', opening: 'if TYPE_CHECKING:' },
  leads: ({ module }) => module === '__future__',
  // A star may replace the names before it, and those after it its own.
  sortKey: ({ module, names: [first] }) =>
    first?.kind === 'star'
      ? undefined
      : `${Number(module.startsWith('.'))}${Number(first?.kind !== 'namespace')}${module.toLowerCase()}`,
};
