import { childrenOf, field, type Grammar, typeName } from '../common/grammar.ts';

export const rust: Grammar = {
  rules: {
    function_item: 'function',
    function_signature_item: 'function',
    struct_item: 'struct',
    union_item: 'struct',
    enum_item: 'enum',
    trait_item: (node) => ({
      kind: 'interface',
      name: field(node, 'name'),
      bases: childrenOf(field(node, 'bounds')).map(typeName),
    }),
    impl_item: (node) => ({
      kind: 'impl',
      name: typeName(field(node, 'type')),
      bases: [typeName(field(node, 'trait'))],
    }),
    mod_item: 'namespace',
    type_item: 'type',
    associated_type: 'type',
    const_item: (node) => ({ kind: 'variable', name: field(node, 'name'), body: field(node, 'value') }),
    static_item: (node) => ({ kind: 'variable', name: field(node, 'name'), body: field(node, 'value') }),
    macro_definition: 'macro',
    field_declaration: 'field',
    enum_variant: 'field',
  },
  scopes: ['closure_expression'],
  attributes: ['attribute_item'],
  strings: ['string_content'],
};
