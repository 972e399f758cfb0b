import type { Node } from 'web-tree-sitter';
import { among, childrenOf, type Found, field, type Grammar, inseparable, typeName } from '../common/grammar.ts';

const names = (kind: Found['kind']) => (node: Node) => {
  const all = node
    .childrenForFieldName('name')
    .flatMap((name): Found[] => (name.isNamed ? [{ kind, name, body: field(node, 'value') }] : []));
  return all.length > 1 ? inseparable(node, all) : all;
};

function type(node: Node): Found {
  const defined = field(node, 'type');
  const kind = defined?.type === 'struct_type' ? 'struct' : defined?.type === 'interface_type' ? 'interface' : 'type';
  const body = kind === 'struct' ? childrenOf(defined)[0] : defined;
  const embedded = childrenOf(body, 'field_declaration', 'type_elem').filter((part) => !field(part, 'name'));
  return {
    kind,
    name: field(node, 'name'),
    body,
    bases: embedded.map((part) => typeName(field(part, 'type') ?? part)),
  };
}

export const go: Grammar = {
  rules: {
    function_declaration: 'function',
    method_declaration: (node) => ({
      kind: 'method',
      name: field(node, 'name'),
      qualifier: [typeName(field(childrenOf(field(node, 'receiver'))[0], 'type'))?.text ?? ''],
    }),
    type_spec: type,
    type_alias: type,
    const_spec: names('variable'),
    var_spec: names('variable'),
    field_declaration: names('field'),
    method_elem: 'method',
  },
  wraps: (parent) => /^(type|const|var)_declaration$/.test(parent.type) && !parent.children.some(among('(')),
  scopes: ['func_literal'],
  attributes: [],
  strings: ['interpreted_string_literal', 'raw_string_literal'],
};
