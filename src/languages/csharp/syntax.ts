import type { Node } from 'web-tree-sitter';
import {
  among,
  childrenOf,
  type Found,
  field,
  type Grammar,
  parameterTypes,
  sharing,
  typeName,
} from '../common/grammar.ts';

const type = (kind: Found['kind']) => (node: Node) => ({
  kind,
  name: field(node, 'name'),
  bases: childrenOf(childrenOf(node, 'base_list')[0])
    .filter((base) => base.type !== 'argument_list')
    .map(typeName),
});

function callable(kind: Found['kind'], node: Node): Found {
  const [explicit] = childrenOf(node, 'explicit_interface_specifier');
  return {
    kind,
    name: field(node, 'name'),
    qualifier: explicit && [typeName(explicit)?.text ?? ''],
    parameters:
      kind === 'property' && node.type !== 'indexer_declaration'
        ? undefined
        : parameterTypes(field(node, 'parameters')),
    body: field(node, 'body') ?? field(node, 'accessors') ?? field(node, 'value'),
  };
}

function operator(node: Node): Found {
  const sign = field(node, 'operator') ?? field(node, 'type');
  return { ...callable('method', node), name: sign, label: `operator ${sign?.text}` };
}

function fields(node: Node): Found[] {
  return sharing(childrenOf(childrenOf(node, 'variable_declaration')[0], 'variable_declarator'), (part) => ({
    kind: 'field',
    name: field(part, 'name'),
    body: part.children.some(among('=')) ? part.lastChild : null,
  }));
}

export const csharp: Grammar = {
  rules: {
    namespace_declaration: 'namespace',
    file_scoped_namespace_declaration: (node) => ({ kind: 'namespace', name: field(node, 'name'), isOpenEnded: true }),
    class_declaration: type('class'),
    record_declaration: (node) => [
      type(node.children.some(among('struct')) ? 'struct' : 'class')(node),
      ...childrenOf(childrenOf(node, 'parameter_list')[0], 'parameter').map(
        (part): Found => ({ kind: 'property', node: part, name: field(part, 'name') }),
      ),
    ],
    struct_declaration: type('struct'),
    interface_declaration: type('interface'),
    enum_declaration: 'enum',
    delegate_declaration: 'type',
    method_declaration: (node) => ({
      ...callable('method', node),
      isPrototype: !field(node, 'body') && childrenOf(node, 'modifier').some(({ text }) => text === 'partial'),
    }),
    local_function_statement: (node) => callable('function', node),
    constructor_declaration: (node) => callable('constructor', node),
    destructor_declaration: (node) => ({ ...callable('method', node), label: `~${field(node, 'name')?.text}` }),
    operator_declaration: operator,
    conversion_operator_declaration: operator,
    property_declaration: (node) => callable('property', node),
    event_declaration: (node) => callable('property', node),
    indexer_declaration: (node) => ({ ...callable('property', node), name: node.children.find(among('this')) }),
    field_declaration: fields,
    event_field_declaration: fields,
    enum_member_declaration: 'field',
  },
  scopes: ['lambda_expression', 'accessor_list'],
  attributes: ['attribute_list'],
  strings: ['string_literal', 'verbatim_string_literal', 'raw_string_literal', 'string_content'],
};
