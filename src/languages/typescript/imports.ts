import type { Node } from 'web-tree-sitter';
import { among, childrenOf, field } from '../common/grammar.ts';
import {
  type Binding,
  type Example,
  type FoundImport,
  type ImportedName,
  type ImportRules,
  type ImportShape,
  isStatement,
  moduleIn,
  nodesAt,
  spanOf,
  standingOf,
  withAlias,
} from '../common/imports.ts';
import type { Span } from '../common/model.ts';

export const FUNCTIONS = [
  'arrow_function',
  'function_expression',
  'function_declaration',
  'generator_function',
  'generator_function_declaration',
  'method_definition',
];
const CONDITIONS = ['statement_block', 'if_statement', 'switch_statement', 'ternary_expression'];
const MOCKS = 'mock|doMock|unmock|doUnmock|dontMock|setMock|deepUnmock|unstable_mockModule|unstable_unmockModule';
const LOADS = 'importActual|importMock|requireActual|requireMock|createMockFromModule|genMockFromModule';
const CALLEE = new RegExp(`\\b(?:require|import|resolve|${MOCKS}|${LOADS})(?=\\s*[(<])`, 'g');
const MOCK = new RegExp(`^(vi|vitest|jest)\\b.*\\.(${MOCKS})$`, 's');
const LOAD = new RegExp(`^(import|require|(require|import\\.meta)\\.resolve|(vi|vitest|jest)\\.(${LOADS}))$`);
/** What the compiler reads in comments. The last group of each is the module. */
const IN_COMMENTS =
  /<reference\s+(path|types)\s*=\s*["']([^"'\n]+)|(?:\bimport\(|@import\s[^@"']*?\sfrom\s+)["']([^"'\n]+)/g;

const standing = (node: Node) => standingOf(node, FUNCTIONS, CONDITIONS);
const hasTypeWord = (node: Node): boolean => node.children.some(({ text }) => text === 'type');
const bare = (node: Node): string => (node.type === 'string' ? node.text.slice(1, -1) : node.text);

function isLiteral(node: Node | null | undefined): node is Node {
  return node?.type === 'string' || (node?.type === 'template_string' && !node.text.includes('${'));
}

export function specifiersIn(list: Node | undefined): ImportedName[] {
  return childrenOf(list, 'import_specifier', 'export_specifier').map((one) => {
    const name = bare(field(one, 'name') ?? one);
    const local = bare(field(one, 'alias') ?? field(one, 'name') ?? one);
    const isTypeOnly = one.firstChild?.type === 'type';
    return { kind: name === 'default' ? 'default' : 'named', name, local, isTypeOnly, span: spanOf(one) };
  });
}

function statement(node: Node): FoundImport | undefined {
  const [equals] = childrenOf(node, 'import_require_clause');
  const source = field(equals ?? node, 'source');
  if (!source) return undefined;
  const named = moduleIn(source, true);
  const parts = [...node.children, ...childrenOf(childrenOf(node, 'import_clause')[0])];
  const list = parts.find(among('named_imports', 'export_clause'));
  const names = parts.flatMap((part): ImportedName[] => {
    const span = spanOf(part);
    if (part.type === 'identifier') return [{ kind: 'default', name: 'default', local: part.text, span }];
    if (part.type === '*') return [{ kind: 'star', name: '*', local: '', span }];
    return /^namespace_|^import_require_clause$/.test(part.type)
      ? [{ kind: 'namespace', name: named.module, local: bare(part.firstNamedChild ?? part), span }]
      : [];
  });
  return {
    kind: node.type === 'export_statement' ? 'reexport' : 'import',
    ...named,
    span: spanOf(node),
    names: [...names, ...specifiersIn(list)],
    list: list && spanOf(list),
    form: equals && 'equals',
    isTypeOnly: hasTypeWord(node),
    attributes: childrenOf(node, 'import_attribute')[0]?.text,
    ...standing(node),
  };
}

/** The entries of `{ a, b: c }`, as a pattern or as a value. Undefined for one that is more than a name. */
export function entriesIn(object: Node): (ImportedName | undefined)[] {
  return childrenOf(object).map((entry) => {
    const [key, value] = entry.type.startsWith('shorthand') ? [entry] : [field(entry, 'key'), field(entry, 'value')];
    if (!key || (value && value.type !== 'identifier')) return undefined;
    return { kind: 'named', name: bare(key), local: (value ?? key).text, span: spanOf(entry) };
  });
}

/** `const a = require(…)`, `const { a } = require(…)` and `const a = require(…).a`. */
function required(call: Node, source: Node): FoundImport | undefined {
  const member = call.parent?.type === 'member_expression' ? field(call.parent, 'property') : null;
  const declarator = member ? call.parent?.parent : call.parent;
  const [target, holder] = [field(declarator, 'name'), declarator?.parent];
  if (declarator?.type !== 'variable_declarator' || !target || !holder || holder.parent?.type === 'export_statement')
    return undefined;
  const named = moduleIn(source, true);
  const isList = target.type === 'object_pattern' && !member;
  const own = { name: member?.text ?? named.module, local: target.text, span: spanOf(target) };
  const names = isList ? entriesIn(target) : [{ kind: member ? 'named' : 'namespace', ...own } as const];
  if (!names.every((name) => name !== undefined) || (!isList && target.type !== 'identifier')) return undefined;
  return {
    kind: 'import',
    form: 'require',
    ...named,
    span: spanOf(holder),
    share: childrenOf(holder).length > 1 ? spanOf(declarator) : undefined,
    list: isList ? spanOf(target) : undefined,
    names,
    ...standing(holder),
  };
}

/** The parser takes `f<typeof import('a')>('a')` for two comparisons. */
function argumentAfterTypes(callee: Node): Node | null | undefined {
  let above = callee.parent;
  while (above?.type === 'await_expression' || field(above, 'operator')?.text === '<') above = above?.parent ?? null;
  return field(above, 'operator')?.text === '>' ? field(above, 'right')?.descendantsOfType('string')[0] : undefined;
}

function called(word: Node): FoundImport | undefined {
  const callee = word.type === 'property_identifier' ? word.parent : word;
  const name = callee?.type.includes('comment') ? '' : (callee?.text ?? '');
  if (!callee || !(MOCK.test(name) || LOAD.test(name))) return undefined;
  // With type arguments, the parser makes `await` a part of what is called.
  const call = callee.parent?.type === 'await_expression' ? callee.parent.parent : callee.parent;
  const given = childrenOf(field(call, 'arguments'));
  const source = call?.type === 'call_expression' ? given[0] : argumentAfterTypes(callee);
  if (!call || !isLiteral(source)) return undefined;
  const span = spanOf(source);
  // A mock with no factory replaces every name.
  const names: ImportedName[] =
    /ock$/.test(name) && given.length === 1 ? [{ kind: 'star', name: '*', local: '', span }] : [];
  return (
    (name === 'require' ? required(call, source) : undefined) ?? {
      kind: MOCK.test(name) ? 'patch' : 'load',
      form: name === 'require' ? name : undefined,
      ...moduleIn(source, true),
      span,
      names: MOCK.test(name) ? names : [],
      ...standing(call),
    }
  );
}

function inComments(root: Node, text: string): FoundImport[] {
  return [...text.matchAll(IN_COMMENTS)].flatMap(({ 0: all, 1: form, 2: referenced, 3: imported, index }) => {
    const comment = root.namedDescendantForIndex(index, index + 1);
    if (comment?.type !== 'comment' || !comment.text.startsWith(form ? '///' : '/**')) return [];
    const module = referenced ?? imported;
    const span: Span = [index + all.length - module.length, index + all.length];
    return { kind: 'load', form, module, moduleSpan: span, span, names: [], isTypeOnly: true };
  });
}

function augmentation(node: Node): FoundImport | undefined {
  const name = field(node, 'name');
  if (name?.type !== 'string') return undefined;
  return { kind: 'patch', ...moduleIn(name, true), span: spanOf(name), names: [], isTypeOnly: true };
}

function styleIn(examples: Example[]): { quote: string; end: string; pad: string } {
  const statements = examples.filter((one) => isStatement(one.statement));
  const [first] = statements;
  const listing = statements.find(({ text, statement: { list } }) => list && !text.slice(...list).includes('\n'));
  return {
    quote: first?.text[first.statement.moduleSpan[0] - 1] === '"' ? '"' : "'",
    end: !first || first.text[first.statement.span[1] - 1] === ';' ? ';' : '',
    pad: !listing || listing.text[(listing.statement.list as Span)[0] + 1] === ' ' ? ' ' : '',
  };
}

function print(shape: ImportShape, examples: Example[]): string {
  const { kind, module, names, form, isTypeOnly, attributes } = shape;
  const { quote, end, pad } = styleIn(examples);
  const source = quote + module + quote;
  const braced = (items: string[]): string => `{${pad}${items.join(', ')}${pad}}`;
  const whole = names.find((name) => name.kind === 'namespace');
  if (form === 'equals' && whole) return `import ${whole.local} = require(${source})${end}`;
  if (form === 'require') {
    const target = whole?.local ?? braced(names.map((name) => withAlias(name, ': ')));
    return `const ${target} = require(${source})${end}`;
  }
  const main = kind === 'import' ? names.find((name) => name.kind === 'default' && !name.isTypeOnly) : undefined;
  const item = (name: Binding): string => (name.isTypeOnly && !isTypeOnly ? 'type ' : '') + withAlias(name);
  const listed = names.filter((name) => name !== main && name !== whole && name.kind !== 'star').map(item);
  const clause = [
    main?.local,
    whole && `* as ${whole.local}`,
    names.some((name) => name.kind === 'star') && '*',
    listed.length > 0 && braced(listed),
  ].filter(Boolean);
  if (kind === 'reexport' && !module) return `export {}${end}`;
  return (
    [
      kind === 'reexport' ? 'export' : 'import',
      isTypeOnly && 'type',
      clause.length > 0 && `${clause.join(', ')} from`,
      source,
      attributes,
    ]
      .filter(Boolean)
      .join(' ') + end
  );
}

export const imports: ImportRules = {
  read: (root, text) =>
    [
      ...root
        .descendantsOfType(['import_statement', 'export_statement', 'module'])
        .map((node) => (node.type === 'module' ? augmentation(node) : statement(node))),
      ...nodesAt(root, text, CALLEE).map(called),
      ...inComments(root, text),
    ].filter((one) => one !== undefined),
  precedes: ({ type, firstNamedChild }) =>
    type === 'hash_bang_line' || (type === 'expression_statement' && firstNamedChild?.type === 'string'),
  statementFor(typed) {
    const module = typed.replace(/^(["'])(.*)\1$/, '$2');
    return /^[^\s"']+$/.test(module) ? `import '${module}';` : undefined;
  },
  print,
  isRestyled: true,
  // What is imported only to run it must keep its turn.
  sortKey: ({ kind, module, names, form, isTypeOnly }) =>
    kind === 'import' && names.length > 0 && !form
      ? `${Number(module.startsWith('.'))}${module.toLowerCase()} ${Number(!isTypeOnly)}`
      : undefined,
  fromServer: 'unused',
};
