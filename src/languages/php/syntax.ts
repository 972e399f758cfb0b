import type { Node } from 'web-tree-sitter';
import { childrenOf, type Found, field, type Grammar, sharing, typeName } from '../common/grammar.ts';

const type = (kind: Found['kind']) => (node: Node) => ({
  kind,
  name: field(node, 'name'),
  bases: childrenOf(node, 'base_clause', 'class_interface_clause').flatMap((clause) =>
    childrenOf(clause).map(typeName),
  ),
});

export const php: Grammar = {
  rules: {
    namespace_definition: (node) => ({
      kind: 'namespace',
      name: field(node, 'name'),
      isOpenEnded: !field(node, 'body'),
    }),
    class_declaration: type('class'),
    trait_declaration: type('class'),
    interface_declaration: type('interface'),
    enum_declaration: type('enum'),
    function_definition: 'function',
    method_declaration: (node) => ({
      kind: field(node, 'name')?.text === '__construct' ? 'constructor' : 'method',
      name: field(node, 'name'),
    }),
    property_declaration: (node) =>
      sharing(childrenOf(node, 'property_element'), (part) => ({
        kind: 'property',
        name: typeName(field(part, 'name')),
        body: field(part, 'default_value'),
      })),
    const_declaration: (node) =>
      sharing(childrenOf(node, 'const_element'), (part) => ({
        kind: 'variable',
        name: part.firstNamedChild,
        body: part.lastNamedChild,
      })),
    enum_case: 'field',
  },
  scopes: ['anonymous_function', 'arrow_function'],
  attributes: ['attribute_list'],
  strings: ['string_content', 'nowdoc_string', 'text'],
};
