import type { Node } from 'web-tree-sitter';
import { childrenOf, type Found, field, type Grammar, parameterTypes, sharing, typeName } from '../common/grammar.ts';

const type = (kind: Found['kind']) => (node: Node) => ({
  kind,
  name: field(node, 'name'),
  bases: childrenOf(node, 'superclass', 'super_interfaces', 'extends_interfaces')
    .flatMap((clause) => childrenOf(childrenOf(clause, 'type_list')[0] ?? clause))
    .map(typeName),
});
const callable = (kind: Found['kind']) => (node: Node) => ({
  kind,
  name: field(node, 'name'),
  parameters: parameterTypes(field(node, 'parameters')),
});
const fields = (node: Node): Found[] =>
  sharing(childrenOf(node, 'variable_declarator'), (part) => ({
    kind: 'field',
    name: field(part, 'name'),
    body: field(part, 'value'),
  }));

export const java: Grammar = {
  rules: {
    package_declaration: (node) => ({ kind: 'namespace', name: childrenOf(node).at(-1), isOpenEnded: true }),
    class_declaration: type('class'),
    record_declaration: type('class'),
    interface_declaration: type('interface'),
    annotation_type_declaration: type('interface'),
    enum_declaration: type('enum'),
    method_declaration: callable('method'),
    constructor_declaration: callable('constructor'),
    compact_constructor_declaration: 'constructor',
    annotation_type_element_declaration: 'method',
    field_declaration: fields,
    constant_declaration: fields,
    enum_constant: 'field',
  },
  scopes: ['lambda_expression'],
  attributes: ['annotation', 'marker_annotation'],
  strings: ['string_literal'],
};
