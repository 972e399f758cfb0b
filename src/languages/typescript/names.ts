/** Which identifiers declare a name, and for which scope. */
import type { Node } from 'web-tree-sitter';
import { childrenOf, field } from '../common/grammar.ts';
import { type Import, type ImportedName, spanOf } from '../common/imports.ts';
import type { Mention, Span } from '../common/model.ts';
import { childAt, closest, type NameRules, namesWithin, type PlainNode, type Role } from '../common/names.ts';
import { entriesIn, FUNCTIONS, specifiersIn } from './imports.ts';

const BLOCKS = ['statement_block', 'for_statement', 'for_in_statement', 'switch_body', 'program'];
const TYPES = ['interface_declaration', 'type_alias_declaration'];
const DECLARATION =
  /^((generator_)?function_declaration|function_signature|(abstract_)?class_declaration|(interface|type_alias|enum)_declaration|(internal_)?module)$/;
const PATTERN = /^(object|array|rest|pair|assignment|object_assignment)_pattern$/;

function declaredBy(declaration: PlainNode, text: string, name: string): Role {
  const isVar = declaration.type === 'variable_declaration';
  const scope = closest(declaration, isVar ? [...FUNCTIONS, 'program'] : BLOCKS);
  if (scope?.parent) return { scope };
  let statement = declaration;
  while (statement.parent?.parent) statement = statement.parent;
  const decorators = declaration.children.filter(({ type }) => type === 'decorator');
  const from = decorators.at(-1)?.span[1] ?? statement.span[0];
  const isDefault = /\bexport\s+default\b/.test(text.slice(statement.span[0], declaration.span[0]));
  return {
    top: {
      head: from + text.slice(from, statement.span[1]).search(/\S/),
      exportedAs: statement.type === 'export_statement' ? (isDefault ? 'default' : name) : undefined,
      isTypeOnly: TYPES.includes(declaration.type),
      isHoisted: declaration.type.includes('function'),
    },
  };
}

function isRequired(value: PlainNode | undefined, text: string): boolean {
  return value !== undefined && /^require\s*\(\s*(["'`])[^"'`]*\1\s*\)(\.\w+)?$/.test(text.slice(...value.span));
}

function roleOf(identifier: PlainNode, text: string): Role | undefined {
  const name = text.slice(...identifier.span);
  let node = identifier;
  while (node.parent && PATTERN.test(node.parent.type) && node.field !== 'right') node = node.parent;
  const { parent, field: place } = node;
  if (!parent) return undefined;
  const { type } = parent;
  if (/^(import_(clause|specifier|require_clause)|namespace_(im|ex)port)$/.test(type)) return undefined;
  if (type === 'export_specifier')
    return place === 'name' && !childAt(parent.parent?.parent, 'source') ? 'use' : undefined;
  if (type === 'variable_declarator' && place === 'name')
    return isRequired(childAt(parent, 'value'), text) ? undefined : declaredBy(parent.parent as PlainNode, text, name);
  if (place === 'name' && DECLARATION.test(type)) return declaredBy(parent, text, name);
  if (type === 'import_alias' && parent.children[0] === node) return declaredBy(parent, text, name);
  if (type === 'formal_parameters') return { scope: parent.parent };
  if (/^(required|optional)_parameter$/.test(type) && (place === 'pattern' || place === 'name'))
    return { scope: parent.parent?.type === 'formal_parameters' ? parent.parent.parent : node };
  if (type === 'type_parameter' && place === 'name') return { scope: parent.parent?.parent };
  if (type === 'infer_type' && parent.children[0] === node)
    return { scope: closest(parent, ['conditional_type']) ?? node };
  if (type === 'mapped_type_clause' && place === 'name') return { scope: parent.parent };
  if (
    place === 'parameter' ||
    (place === 'name' && /^(class|(generator_)?function(_expression)?|index_signature)$/.test(type))
  )
    return { scope: parent };
  if (type === 'for_in_statement' && place === 'left')
    return /\b(const|let|var)\s*$/.test(text.slice(parent.span[0], node.span[0])) ? { scope: parent } : 'assignment';
  if (type === 'nested_type_identifier' && place === 'name') return undefined;
  if (type.startsWith('jsx_') && place === 'name' && /^[a-z]/.test(name)) return undefined;
  return (place === 'left' && type.endsWith('assignment_expression')) || type === 'update_expression'
    ? 'assignment'
    : 'use';
}

function isDeferred(identifier: PlainNode): boolean {
  for (let node: PlainNode | undefined = identifier; node; node = node.parent) {
    if (FUNCTIONS.includes(node.type) || /^(type_|export_specifier$|(nested|interface)_(type|decl))/.test(node.type))
      return true;
    if (node.type === 'decorator') return false;
  }
  return false;
}

function impliedBy({ type, span }: PlainNode, text: string): Mention[] {
  if (type === 'jsx_opening_element' || type === 'jsx_self_closing_element') return [{ name: 'React', at: span[0] }];
  if (type !== 'comment' || !text.startsWith('/**', span[0])) return [];
  const own = new Set(text.slice(...span).match(/(?<=@template\s+(\{.*\}\s*)?\[?)\w+/g));
  return typesIn(text, span)
    .flatMap((braces) => namesWithin(text, braces))
    .filter(
      ({ name, at }) =>
        !own.has(name) &&
        !/["'/]/.test(text[at - 1]) &&
        !/^\??:/.test(text.slice(at + name.length, at + name.length + 2)),
    );
}

/** The braces after each tag of a doc comment. */
function typesIn(text: string, [start, end]: Span): Span[] {
  return [...text.slice(start, end).matchAll(/@(?!import\b)\w+\s+(?=\{)/g)].map(({ 0: tag, index }) => {
    const from = start + index + tag.length;
    let at = from + 1;
    for (let depth = 1; depth > 0 && at < end; at++) depth += Number(text[at] === '{') - Number(text[at] === '}');
    return [from, at];
  });
}

function declaredIn({ type, span, parent }: PlainNode, text: string): Mention[] {
  if (type !== 'comment' || parent?.parent || !text.startsWith('/**', span[0])) return [];
  const comment = text.slice(...span);
  const defined = typesIn(text, span)
    .filter(([from]) => /@typedef\s+$/.test(text.slice(span[0], from)))
    .flatMap(([, to]) => namesWithin(text, [to, span[1]]).slice(0, 1));
  const others = [...comment.matchAll(/(?<=@callback\s+)[\w$]+|(?<=@import\s[^"']*)[\w$]+(?=\s*[,}]|\s+from\b)/g)];
  return [...defined, ...others.map(({ 0: name, index }) => ({ name, at: span[0] + index }))];
}

/** `export { a }`, `module.exports = { a }` and `exports.a = a`. Any other value of `module.exports` lists nothing. */
function exportsOf(statement: Node): Import[] {
  const span = spanOf(statement);
  const shared = { kind: 'reexport', module: '', moduleSpan: span, span, whole: span } as const;
  if (statement.type === 'export_statement') {
    const [list] = childrenOf(statement, 'export_clause');
    if (field(statement, 'source')) return [];
    return [{ ...shared, names: specifiersIn(list), list: list && spanOf(list) }];
  }
  const assignment = statement.firstNamedChild;
  const [target, value] = [field(assignment, 'left')?.text ?? '', field(assignment, 'right')];
  if (assignment?.type !== 'assignment_expression' || !value || !/^(module\.)?exports\b/.test(target)) return [];
  const local = /exports\.([\w$]+)$/.exec(target)?.[1];
  const list = !local && value.type === 'object' ? value : undefined;
  const listed = (list ? entriesIn(list) : []).flatMap((one) =>
    one ? { ...one, name: one.local, local: one.name } : [],
  );
  const own: ImportedName[] =
    local && value.type === 'identifier' ? [{ kind: 'named', name: value.text, local, span }] : [];
  return [{ ...shared, form: 'require', names: [...listed, ...own], list: list && spanOf(list) }];
}

export const names: NameRules = {
  identifiers: [
    'identifier',
    'type_identifier',
    'shorthand_property_identifier',
    'shorthand_property_identifier_pattern',
  ],
  roleOf,
  memberOf: ({ field: place, parent }) =>
    place === 'object' || place === 'module' ? childAt(parent, place === 'object' ? 'property' : 'name') : undefined,
  isDeferred,
  impliedBy,
  declaredIn,
  exportsIn: (root) => childrenOf(root, 'export_statement', 'expression_statement').flatMap(exportsOf),
};
