import type { Node } from 'web-tree-sitter';
import { among, chained, childrenOf, type Found, field, type Grammar, sharing, typeName } from '../common/grammar.ts';
import type { SymbolKind } from '../common/model.ts';

const FUNCTIONS = ['arrow_function', 'function_expression', 'generator_function'];

function basesOf(node: Node): Found['bases'] {
  const clauses = childrenOf(node, 'class_heritage', 'extends_type_clause').flatMap((clause) => childrenOf(clause));
  return clauses
    .flatMap((part) => (part.type.endsWith('_clause') ? childrenOf(part) : part))
    .filter(({ type }) => type !== 'type_arguments')
    .map(typeName);
}

const typeOf = (kind: SymbolKind) => (node: Node) => ({ kind, name: field(node, 'name'), bases: basesOf(node) });

/** A name that is given a value. A function or class as the value decides what it is. */
function holding(kind: SymbolKind, name: Node | null, value: Node | null): Found {
  if (value?.type === 'class') return { kind: 'class', name, body: field(value, 'body'), bases: basesOf(value) };
  return value && FUNCTIONS.includes(value.type)
    ? { kind: 'function', name, body: field(value, 'body') }
    : { kind, name, body: value };
}

function variables(statement: Node): Found[] {
  if (statement.parent?.type === 'for_statement') return [];
  return sharing(childrenOf(statement, 'variable_declarator'), (part) => {
    const name = field(part, 'name');
    return name?.type === 'identifier' ? holding('variable', name, field(part, 'value')) : undefined;
  });
}

/** Not that of a type that is written in place, in a signature. */
function member(kind: SymbolKind): (node: Node) => Found | undefined {
  return (node) => {
    let holder = node.parent?.type === 'object_type' ? node.parent.parent : undefined;
    while (holder?.type === 'intersection_type') holder = holder.parent;
    if (holder && holder.type !== 'type_alias_declaration') return undefined;
    const name = field(node, 'name');
    return {
      kind: name?.text === 'constructor' ? 'constructor' : kind,
      name,
      isPrototype: node.parent?.type === 'class_body',
    };
  };
}

/** `exports.f = function` and `A.prototype.f = function`. */
function assigned(target: Node, value: Node | null): Found | undefined {
  if (target.type !== 'member_expression' || target.text === 'module.exports') return undefined;
  const found = holding('variable', field(target, 'property'), value);
  const owner = (field(target, 'object') as Node).text.replace(/^(module\.)?exports$|\.prototype$/, '');
  return found.kind === 'variable' && owner ? undefined : { ...found, qualifier: owner ? owner.split('.') : [] };
}

const classField = (node: Node): Found =>
  holding('field', field(node, 'name') ?? field(node, 'property'), field(node, 'value'));

export const typescript: Grammar = {
  rules: {
    class_declaration: typeOf('class'),
    abstract_class_declaration: typeOf('class'),
    interface_declaration: typeOf('interface'),
    enum_declaration: 'enum',
    enum_body: (body) => childrenOf(body).map((node) => ({ kind: 'field', node, name: field(node, 'name') ?? node })),
    type_alias_declaration: (node) => ({ kind: 'type', name: field(node, 'name'), body: field(node, 'value') }),
    internal_module: 'namespace',
    module: 'namespace',
    function_declaration: 'function',
    generator_function_declaration: 'function',
    function_signature: (node) => ({ kind: 'function', name: field(node, 'name'), isPrototype: true }),
    method_definition(node) {
      const name = field(node, 'name');
      const isAccessor = node.children.some(among('get', 'set'));
      return { kind: name?.text === 'constructor' ? 'constructor' : isAccessor ? 'property' : 'method', name };
    },
    method_signature: member('method'),
    property_signature: member('property'),
    abstract_method_signature: 'method',
    public_field_definition: classField,
    field_definition: classField,
    lexical_declaration: variables,
    variable_declaration: variables,
    expression_statement: ({ parent, firstNamedChild: first }) =>
      parent?.type === 'program' && first?.type === 'assignment_expression' ? chained(first, assigned) : undefined,
    pair(node) {
      const value = field(node, 'value');
      return value && FUNCTIONS.includes(value.type) ? holding('method', field(node, 'key'), value) : undefined;
    },
  },
  wraps: among('export_statement', 'ambient_declaration', 'expression_statement'),
  scopes: [...FUNCTIONS, 'class_static_block', 'if_statement', 'for_statement', 'for_in_statement', 'try_statement'],
  attributes: ['decorator'],
  strings: ['string_fragment', 'jsx_text', 'regex_pattern'],
};
